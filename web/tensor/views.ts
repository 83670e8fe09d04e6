// Typed views of the core's memory. They go stale when it grows, so none is ever handed to users.
import { core } from '../core/index.js';
import { arrayClasses, type DType, type TypedArray } from './dtype.js';

class Views {
  readonly bytes: Uint8Array;
  readonly int32: Int32Array;
  readonly float32: Float32Array;
  readonly float64: Float64Array;
  readonly #byDType: Partial<Record<DType, TypedArray>> = {};

  constructor(buffer: ArrayBufferLike) {
    this.bytes = new Uint8Array(buffer);
    this.int32 = new Int32Array(buffer);
    this.float32 = new Float32Array(buffer);
    this.float64 = new Float64Array(buffer);
  }

  of(dtype: DType): TypedArray {
    return (this.#byDType[dtype] ??= new arrayClasses[dtype](this.bytes.buffer));
  }
}

let views = new Views(new ArrayBuffer(0));

/** Views that reach at least to the byte at `end`. They hold until the next call into the core. */
export function viewsTo(end: number): Views {
  // A detached view is empty, and a stale view of shared memory is short.
  if (end >>> 2 >= views.int32.length) views = new Views(core().memory.buffer);
  return views;
}
