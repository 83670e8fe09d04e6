// Element types as JavaScript sees them.
import { DTypeError } from '../errors.js';
import { spellGiven } from '../nest/spelling.js';

/** In the order of DType in src/spec/dtype.h. */
export const dtypes = [
  'bool',
  'uint8',
  'int32',
  'uint32',
  'int64',
  'float32',
  'float64',
  'complex64',
  'complex128',
  'int8',
  'int16',
  'uint16',
  'uint64',
  'float16',
  'bfloat16',
] as const;

export type DType = (typeof dtypes)[number];

export type NumberArray =
  | Uint8Array
  | Uint8ClampedArray
  | Int8Array
  | Uint16Array
  | Int16Array
  | Uint32Array
  | Int32Array
  | Float32Array
  | Float64Array;
export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

export interface Complex {
  re: number;
  im: number;
}

export interface ArrayClass {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, offset?: number, length?: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
}

/** How each dtype is stored. Complex numbers are pairs, and 16-bit floats are their bits. */
export const arrayClasses: Record<DType, ArrayClass> = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int32: Int32Array,
  uint32: Uint32Array,
  int64: BigInt64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
};

export const isComplex = (dtype: DType) => dtype === 'complex64' || dtype === 'complex128';
export const isHalf = (dtype: DType) => dtype === 'float16' || dtype === 'bfloat16';
export const isInexact = (dtype: DType) => dtype.includes('float') || isComplex(dtype);

export function byteSize(dtype: DType): number {
  return arrayClasses[dtype].BYTES_PER_ELEMENT * (isComplex(dtype) ? 2 : 1);
}

/** Also for one from another realm. A DataView is not one. */
export function isTypedArray(value: unknown): value is TypedArray {
  return ArrayBuffer.isView(value) && 'length' in value;
}

/** The same memory, not a copy. */
export function bytesIn(data: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(data)) return new Uint8Array(data);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
}

const dtypesOfArrays: Record<string, DType> = {};

export function dtypeOfArray(array: TypedArray): DType {
  const name = array[Symbol.toStringTag];
  return (dtypesOfArrays[name] ??= name.replace(/^Big|Clamped|Array$/g, '').toLowerCase() as DType);
}

export function checkDType(dtype: unknown, caller: string): DType {
  if (dtypes.includes(dtype as DType)) return dtype as DType;
  throw new DTypeError(
    `${caller}: ${typeof dtype === 'string' ? `'${dtype}'` : spellGiven(dtype)} is not a ` +
      `dtype. Use one of: ${dtypes.join(', ')}.`,
  );
}

export let defaultFloat: 'float32' | 'float64' = 'float32';

export function assignDefaultFloat(dtype: typeof defaultFloat): void {
  defaultFloat = dtype;
}
