// The trace caches of an encoder's steps. They are internal, as those of ops are: one is made for
// each spec, which `jit` would take for a mistake and warn of.
import { TraceCache } from '../function/cache.js';
import { concrete } from '../function/concrete.js';
import { Dispatcher } from '../function/dispatcher.js';
import type { AnyFunction } from '../function/jit.js';
import { recorder } from '../function/recorder.js';

function cacheOf(name: string, step: AnyFunction, compile: boolean): TraceCache {
  return new TraceCache(step as TraceCache['body'], {
    name,
    site: {},
    dynamic: 'auto',
    compile,
    maxTraces: 64,
    signature: null,
    isInternal: true,
  });
}

export function traced<Step extends AnyFunction>(name: string, step: Step): Step {
  let dispatcher: Dispatcher | undefined;
  return ((...args: never[]) => {
    if (recorder !== null) return step(...args);
    return (dispatcher ??= new Dispatcher(cacheOf(name, step, true), () => '')).call(args);
  }) as Step;
}

/** Calls `body` in a trace that is never run, so that its ops compute nothing. */
export function dryRun<Result>(name: string, body: () => Result): Result {
  let result: Result | undefined;
  const cache = cacheOf(name, () => void (result = body()), false);
  concrete(cache, [], '');
  cache.clear();
  return result!;
}
