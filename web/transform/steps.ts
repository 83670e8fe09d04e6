// The core's steps of the transforms, on flat lists of tensors in the open trace.
import { TransformStep as Step } from '../core/enums.generated.js';
import { recorder } from '../function/recorder.js';
import { Reply, Request } from '../function/wire.js';
import type { Tensor } from '../tensor/tensor.js';

export { Step };

const place = 'A transform';

export function applyStep(
  step: Step,
  lists: readonly (readonly Tensor[])[],
  integers: ArrayLike<number> = [],
): Tensor[] {
  const request = new Request();
  for (let index = 0; index < 3; index++) recorder!.writeValues(request, lists[index] ?? [], place);
  return recorder!.askValues('applyTransformStep', step, request.list(integers));
}

const readBytes = (address: number) => Int8Array.from(new Reply(address).list());

/** Bytes for `Step.Replay`, whose inputs are the open trace's. */
export function encodeOpenGraph(outputs: readonly Tensor[]): Int8Array {
  const request = recorder!.writeValues(new Request(), outputs, place);
  return recorder!.ask('encodeOpenGraph', 0, request, readBytes);
}
