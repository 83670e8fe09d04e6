// Tensors as they travel between a worker and its parent.
import { adoptBytes } from '../tensor/create.js';
import { bytesIn, dtypeOfArray, type DType, type TypedArray } from '../tensor/dtype.js';
import { Block } from '../tensor/heap.js';
import { borrowBytes } from '../tensor/read.js';
import { Tensor } from '../tensor/tensor.js';
import { typeOf } from '../tensor/type.js';

export interface Parcel<Bytes extends ArrayBufferLike = ArrayBuffer> {
  readonly dtype: DType;
  readonly shape: readonly number[];
  readonly bytes: Uint8Array<Bytes>;
}

/** A view, which holds until the next tensor is made. `place` is spelled only for an error. */
export function viewOf(value: Tensor | TypedArray, place: () => string): Parcel<ArrayBufferLike> {
  if (value instanceof Tensor) {
    const bytes = borrowBytes(value, value.storage instanceof Block ? '' : place());
    return { dtype: value.dtype, shape: value.shape, bytes };
  }
  return { dtype: dtypeOfArray(value), shape: [value.length], bytes: bytesIn(value) };
}

/** A copy whose buffer can be transferred. */
export function pack(value: Tensor | TypedArray, place: () => string): Parcel {
  const view = viewOf(value, place);
  return { ...view, bytes: view.bytes.slice() };
}

/** Likewise, for the rows from `begin` to before `end`. */
export function packRows(view: Parcel<ArrayBufferLike>, begin: number, end: number): Parcel {
  const [rows, ...rest] = view.shape;
  const rowBytes = view.bytes.length / (rows || 1);
  const bytes = view.bytes.slice(begin * rowBytes, end * rowBytes);
  return { dtype: view.dtype, shape: [end - begin, ...rest], bytes };
}

export const unpack = ({ dtype, shape, bytes }: Parcel): Tensor =>
  adoptBytes(typeOf(dtype, shape), bytes);

export const buffersOf = (items: readonly (Parcel | number)[]): ArrayBuffer[] =>
  items.flatMap((item) => (typeof item === 'number' ? [] : item.bytes.buffer));
