// A tensor's dtype and shape as one shared object, so that a warm call compares them in one step.
import { Weakness } from '../core/enums.generated.js';
import { LimitError } from '../errors.js';
import type { Dim } from './dim.js';
import { byteSize, dtypes, isInexact, type DType } from './dtype.js';

// As in src/spec/shape.h.
export const maxRank = 16;
const maxBytes = 2 ** 31 - 1;

export { Weakness };

let lastId = 0;

export class TensorType {
  declare readonly dtype: DType;
  /** Reading a symbolic size from it pins the trace. */
  declare readonly shape: readonly number[];
  /** Only if a size is symbolic. `count` and `bytes` are then NaN. */
  declare readonly dims: readonly Dim[] | null;
  declare readonly weakness: Weakness;
  declare readonly isInexact: boolean;
  declare readonly count: number;
  declare readonly bytes: number;
  /** Stands for all but the sizes. Never negative. */
  declare readonly form: number;
  /** For hashing. */
  declare readonly id: number;

  constructor(
    dtype: DType,
    shape: readonly number[],
    dims: readonly Dim[] | null = null,
    weakness = Weakness.None,
  ) {
    this.dtype = dtype;
    this.shape = Object.freeze(shape);
    this.dims = dims;
    this.weakness = weakness;
    this.isInexact = isInexact(dtype);
    this.count = dims ? NaN : shape.reduce((count, size) => count * size, 1);
    this.bytes = this.count * byteSize(dtype);
    this.form = dtypes.indexOf(dtype) + (shape.length << 4) + (weakness << 10);
    this.id = lastId = (lastId + 1) & 0x3fffffff;
  }

  /** `float32[n0, 4]`. It pins nothing. */
  toString(): string {
    return `${this.dtype}[${(this.dims?.map((dim) => dim.describe()) ?? this.shape).join(', ')}]`;
  }
}

export function mix(hash: number, value: number): number {
  const mixed = Math.imul(hash ^ value, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff;
}

const mostSharedTypes = 1 << 14;
const sharedTypes = new Map<number, TensorType>();

/** Nearly always the same object for the same type. Callers may rely on that only for speed. */
export function typeOf(dtype: DType, shape: readonly number[]): TensorType {
  let hash = mix(0, dtypes.indexOf(dtype) + 1);
  for (const size of shape) hash = mix(hash + 1, size);
  const known = sharedTypes.get(hash);
  if (known?.dtype === dtype && sameSizes(known.shape, shape)) return known;
  if (sharedTypes.size >= mostSharedTypes) sharedTypes.clear();
  const type = new TensorType(dtype, shape.slice());
  sharedTypes.set(hash, type);
  return type;
}

export function sameSizes(left: readonly number[], right: readonly number[]): boolean {
  if (left.length !== right.length) return false;
  for (let axis = 0; axis < left.length; axis++) if (left[axis] !== right[axis]) return false;
  return true;
}

/** `typeOf`, for a shape from outside the core. */
export function checkedTypeOf(dtype: DType, shape: readonly number[]): TensorType {
  if (shape.length > maxRank) {
    throw new LimitError(`A tensor may have ${maxRank} axes at most, not ${shape.length}.`);
  }
  const type = typeOf(dtype, shape);
  if (!(type.bytes <= maxBytes) || shape.some((size) => size > maxBytes)) {
    throw new LimitError(
      `A tensor of ${type.toString()} is too large: one must stay under 2 GiB. Work in batches.`,
    );
  }
  return type;
}

export const weakInteger = new TensorType('float64', [], null, Weakness.Integer);
export const weakFloat = new TensorType('float64', [], null, Weakness.Float);
