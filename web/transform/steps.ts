// The core's steps of the transforms, on flat lists of tensors in the open trace.
import { raw } from '../core/index.js';
import { recorder } from '../function/recorder.js';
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

const place = 'A transform';

export function applyStep(
  step: Step,
  lists: readonly (readonly Tensor[])[],
  integers: ArrayLike<number> = [],
): Tensor[] {
  const request = new Request();
  for (let index = 0; index < 3; index++) recorder!.writeValues(request, lists[index] ?? [], place);
  request.list(integers).send();
  return recorder!.readValues(raw<TransformExports>().applyTransformStep(step));
}

/** Bytes for `Step.Replay`, whose inputs are the open trace's. */
export function encodeOpenGraph(outputs: readonly Tensor[]): Int8Array {
  recorder!.writeValues(new Request(), outputs, place).send();
  return Int8Array.from(new Reply(raw<TransformExports>().encodeOpenGraph()).list());
}
