// Evenly spaced integers that take no memory.
import { Dim, type Size } from '../tensor/dim.js';
import { floorDivide, sub } from '../tensor/ops.generated.js';
import type { Tensor } from '../tensor/tensor.js';
import { isTensor } from './values.js';

/** What `range` gives for numbers: an iterable that takes no memory. */
export class Range implements Iterable<number> {
  /** @internal Tensors are int32 scalars that are traced or on a device. */
  constructor(
    /** @internal */ readonly start: Size | Tensor,
    /** @internal */ readonly stop: Size | Tensor,
    /** @internal */ readonly step: number | Tensor,
  ) {}

  get [Symbol.toStringTag](): 'Range' {
    return 'Range';
  }

  /** @internal Negative if it ends before it starts. A plain number if all the bounds are. */
  get count(): Size | Tensor {
    const { start, stop, step } = this;
    if (isTensor(start) || isTensor(stop) || isTensor(step)) {
      return floorDivide(sub(start, stop).astype('int32'), step).neg();
    }
    const [low, high] = step > 0 ? [start, stop] : [stop, start];
    const stride = Math.abs(step);
    const count = new Dim(stride - 1, null).add(high).sub(low).floorDivide(stride);
    return start instanceof Dim || stop instanceof Dim ? count : count.word;
  }

  *[Symbol.iterator](): IterableIterator<number> {
    const [start, step, count] = [this.start, this.step, this.count].map(Number);
    for (let turn = 0; turn < count!; turn++) yield start! + turn * step!;
  }

  toArray(): number[] {
    return [...this];
  }
}
