// What the transforms share: a trace to work in, and the core's steps on flat lists of tensors.
import { raw } from '../core/index.js';
import { ValueError } from '../errors.js';
import { Binding } from '../function/binding.js';
import { TraceCache } from '../function/cache.js';
import { run } from '../function/dispatcher.js';
import { Outline } from '../function/outline.js';
import { recorder, type Recorder } from '../function/recorder.js';
import { releaseCaptures, trace } from '../function/trace.js';
import { Reply, Request } from '../function/wire.js';
import type { Tensor } from '../tensor/tensor.js';

/** src/bindings/transforms.cpp */
interface TransformExports {
  applyTransformStep(step: Step): number;
  encodeOpenGraph(): number;
}

/** The numbering of TransformStep there. */
export const enum Step {
  Watch,
  StopGradient,
  Gradient,
  Pullback,
  Pushforward,
  Jacobian,
  Elements,
  OverBatch,
  Replay,
}

function writeValues(request: Request, values: readonly Tensor[]): Request {
  request.add(values.length);
  for (const value of values) recorder!.writeValue(request, value, 'A transform');
  return request;
}

export function applyStep(
  step: Step,
  lists: readonly (readonly Tensor[])[],
  integers: ArrayLike<number> = [],
): Tensor[] {
  const request = new Request();
  for (let index = 0; index < 3; index++) writeValues(request, lists[index] ?? []);
  request.list(integers).send();
  return recorder!.readValues(raw<TransformExports>().applyTransformStep(step));
}

/** Bytes for `Step.Replay`, whose inputs are the open trace's. */
export function encodeOpenGraph(outputs: readonly Tensor[]): Int8Array {
  writeValues(new Request(), outputs).send();
  return Int8Array.from(new Reply(raw<TransformExports>().encodeOpenGraph()).list());
}

let eagerCache: TraceCache | undefined;

/**
 * Runs `body` in the open trace, or else in one of its own, which then runs at once. It is traced
 * every time, since what it reads by closure may have changed, but an equal graph is compiled once.
 */
export function inTrace<Result>(name: string, body: (recording: Recorder) => Result): Result {
  if (recorder) return body(recorder);
  const cache = (eagerCache ??= new TraceCache(() => {}, {
    name: 'eager transforms',
    site: {},
    dynamic: 'never',
    compile: true,
    maxTraces: 256,
    signature: null,
    isInternal: true,
    isKeyedByGraph: true,
  }));
  const owner = {
    id: cache.register(),
    name,
    body: () => body(recorder!),
    captured: new WeakSet(),
    isKeyedByGraph: true,
  };
  const record = trace(owner, new Outline([], 'args'), '', false);
  try {
    const binding = Binding.of(cache, record.form, new Request(), record)!;
    return run(binding, {
      inputs: [],
      variables: null,
      streams: null,
      temporaries: null,
    }) as Result;
  } finally {
    releaseCaptures(record.captures);
  }
}

export function requireFunction(body: unknown, caller: string): void {
  if (typeof body === 'function') return;
  throw new ValueError(
    `${caller}: expected a function, but got ${body === null ? body : typeof body}.`,
  );
}

export function requireOptions(options: unknown, names: readonly string[], caller: string): void {
  const isObject = typeof options === 'object' && options !== null && !Array.isArray(options);
  const unknown = isObject && Object.keys(options).find((name) => !names.includes(name));
  if (isObject && unknown === undefined) return;
  throw new ValueError(
    `${caller}: ${isObject ? `there is no option ${unknown}` : 'the options are an object'}. ` +
      `It may have: ${names.join(', ')}.`,
  );
}

/** Names a transformed function after its original, as in `grad(loss)`. */
export function named<Wrapper extends object>(
  wrapper: Wrapper,
  name: string,
  body: object,
): Wrapper {
  return Object.defineProperties(wrapper, {
    name: { value: name },
    [Symbol.for('treejit.wrapped')]: { value: body },
  });
}
