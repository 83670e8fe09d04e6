// What src/bindings/formats/tensor_files.cpp exports.
import { LimitError } from '../errors.js';
import type { DType } from '../tensor/dtype.js';

/** The numbering of FileFormat in src/formats/document.h. */
export const formatCodes = { safetensors: 2, npy: 3, npz: 4 } as const;

/** Text and shapes come as views of the heap, which must be read at once. */
export interface FileVisitor {
  metadata(key: Uint8Array, value: Uint8Array): void;
  /**
   * Gives the array that is to receive the elements, or copies them itself if `start`, their place
   * in the file, is not -1. Without this, no tensor is read.
   */
  tensor?(name: Uint8Array, dtype: number, shape: Float64Array, start: number): Uint8Array;
}

export interface TensorToWrite {
  readonly name: string;
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** The view is used at once. */
  bytes(): Uint8Array;
}

export interface TensorFileBindings {
  /** Gives the file's format. */
  readTensorFile(file: Uint8Array, visitor: FileVisitor): number;
  writeTensorFile(
    format: number,
    tensors: readonly TensorToWrite[],
    metadata: readonly (readonly [string, string])[],
    allocate: typeof allocateBytes,
  ): Uint8Array<ArrayBuffer>;
}

/** Zeros, or a copy of `contents`. */
export function allocateBytes(count: number, contents?: Uint8Array): Uint8Array<ArrayBuffer> {
  try {
    return contents ? new Uint8Array(contents) : new Uint8Array(count);
  } catch (cause) {
    const message = `There is no room for an array of ${count} bytes. Use several smaller files.`;
    throw new LimitError(message, '', { cause });
  }
}
