// What tensors and calls need of a device. web/gpu, which is loaded on demand, has the only one.
import type { Binding } from '../function/binding.js';
import type { Tensor } from './tensor.js';

export interface Device {
  /** The adapter's own description of itself. */
  readonly name: string;
  /** @internal The same values on this device. Nothing here hands its results over. */
  receive(tensor: Tensor): Tensor;
  /** @internal */
  download(tensor: Tensor): Promise<Tensor>;
  /** @internal As `Binding.run`, for inputs of which at least one is on this device. */
  run(binding: Binding, inputs: readonly Tensor[]): Tensor[];
}
