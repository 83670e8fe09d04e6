// The trace caches of an encoder's steps. They are internal, as those of ops are: one is made for
// each spec, which `jit` would take for a mistake and warn of.
import { TraceCache } from '../function/cache.js';
import { Dispatcher } from '../function/dispatcher.js';
import type { AnyFunction } from '../function/jit.js';
import { recorder } from '../function/recorder.js';

export function traced<Step extends AnyFunction>(name: string, step: Step): Step {
  let dispatcher: Dispatcher | undefined;
  return ((...args: never[]) => {
    if (recorder !== null) return step(...args);
    dispatcher ??= new Dispatcher(TraceCache.internal(name, step as never, { maxTraces: 64 }));
    return dispatcher.call(args);
  }) as Step;
}
