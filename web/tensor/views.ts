// Typed views of the core's memory. They go stale when it grows, so none is ever handed to users.
import { core } from '../core/index.js';
import { copyBytes, copyOfBytes } from './copy-bytes.js';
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

/** Past this, `copyIn` and `copyOut` beat the typed arrays' own methods. */
export const mostShortCopyBytes = 2048;

/** A copy of bytes in the core's memory. */
export function copyOut(address: number, count: number): Uint8Array<ArrayBuffer> {
  const { bytes } = viewsTo(address + count);
  if (count <= mostShortCopyBytes) return bytes.slice(address, address + count);
  return copyOfBytes(bytes.subarray(address, address + count));
}

const stagingBytes = 1 << 16;
let staging: Uint8Array | undefined;

/** Copies `bytes` into the core's memory at `address`, a multiple of 8. */
export function copyIn(bytes: Uint8Array, address: number): void {
  const target = viewsTo(address + bytes.length).bytes;
  if (bytes.byteOffset % 8 === 0)
    return copyBytes(bytes, target.subarray(address, address + bytes.length));
  // Into shared memory, engines copy byte by byte unless both ends are aligned alike.
  staging ??= new Uint8Array(stagingBytes);
  for (let done = 0; done < bytes.length; done += stagingBytes) {
    const piece = bytes.subarray(done, done + stagingBytes);
    staging.set(piece);
    target.set(staging.subarray(0, piece.length), address + done);
  }
}
