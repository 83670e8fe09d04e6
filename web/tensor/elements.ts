// Reads nested arrays of values into one typed array, and names the place of any that does not fit.
import { DTypeError, ShapeError, ValueError } from '../errors.js';
import {
  arrayClasses,
  byteSize,
  defaultFloat,
  dtypeOfArray,
  isComplex,
  isHalf,
  isInexact,
  isTypedArray,
  type Complex,
  type DType,
  type TypedArray,
} from './dtype.js';
import { Tensor, type Scalar } from './tensor.js';
import { checkedTypeOf, maxRank } from './type.js';

export type TensorData = Scalar | TypedArray | readonly TensorData[];

type Row = ArrayLike<unknown>;

const isRow = (value: unknown): value is Row => Array.isArray(value) || isTypedArray(value);

function isComplexValue(value: unknown): value is Complex {
  const { re, im } = (value ?? {}) as Partial<Complex>;
  return typeof re === 'number' && typeof im === 'number';
}

/** The shape that the first element at each depth implies. */
export function shapeOfNested(data: unknown): number[] {
  const shape = [];
  for (; isRow(data) && shape.length <= maxRank; data = data[0]) shape.push(data.length);
  return shape;
}

function describe(value: unknown): string {
  if (isRow(value)) return `an array of length ${value.length}`;
  if (value instanceof Tensor) return 'a tensor';
  if (typeof value === 'string') return 'a string';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** Calls `visit` on each innermost array. `path` then names an element of it. */
function forEachRow(
  data: unknown,
  shape: readonly number[],
  visit: (row: Row, path: (index: number) => string) => void,
): void {
  if (shape.length === 0) return visit([data], () => 'data');
  const steps: number[] = [];
  const path = (...last: number[]) =>
    `data${[...steps, ...last].map((step) => `[${step}]`).join('')}`;
  const descend = (row: unknown, axis: number): void => {
    if (!isRow(row) || row.length !== shape[axis]) {
      throw ShapeError.at(
        path(),
        `expected an array of length ${shape[axis]}, like the first at this depth, ` +
          `but got ${describe(row)}. Give every row the same length.`,
      );
    }
    if (axis === shape.length - 1) return visit(row, path);
    for (let index = 0; index < row.length; index++) {
      steps.push(index);
      descend(row[index], axis + 1);
      steps.pop();
    }
  };
  descend(data, 0);
}

function refuse(value: unknown, path: string): never {
  const remedy = value instanceof Tensor ? 'Join tensors with tj.stack.' : 'Correct the data.';
  const message = `expected a number, but got ${describe(value)}. ${remedy}`;
  throw (isRow(value) ? ShapeError : ValueError).at(path, message);
}

function inferDType(data: unknown, shape: readonly number[]): DType {
  const seen = new Set<DType>();
  forEachRow(data, shape, (row, path) => {
    if (isTypedArray(row)) return void seen.add(dtypeOfArray(row));
    let hasNumber = false;
    for (let index = 0; index < row.length; index++) {
      const value = row[index];
      if (typeof value === 'number') hasNumber = true;
      else if (typeof value === 'boolean') seen.add('bool');
      else if (typeof value === 'bigint') seen.add('int64');
      else if (isComplexValue(value)) seen.add('complex64');
      else refuse(value, path(index));
    }
    if (hasNumber) seen.add(defaultFloat);
  });
  if (seen.has('complex64')) return defaultFloat === 'float64' ? 'complex128' : 'complex64';
  if (seen.size > 1) seen.delete('bool');
  if (seen.size > 1) return seen.has('float64') ? 'float64' : defaultFloat;
  const [only = defaultFloat] = seen;
  return isHalf(only) ? 'float32' : only;
}

/** Makes a value fit for storing in an array of a real dtype, or gives undefined. */
function converterTo(dtype: DType): (value: number | bigint) => number | bigint | undefined {
  if (isInexact(dtype)) return Number;
  if (dtype === 'bool') return (value) => Number(Number(value) !== 0);
  const bits = 8 * byteSize(dtype);
  const [least, end] = dtype[0] === 'u' ? [0, 2 ** bits] : [-(2 ** (bits - 1)), 2 ** (bits - 1)];
  return (value) => {
    const whole = typeof value === 'number' ? Math.trunc(value) : value;
    if (!(whole >= least && whole < end)) return undefined;
    return bits === 64 ? BigInt(whole) : Number(whole);
  };
}

/** The dtype is no 16-bit float. Fractions are truncated for an integer one. */
export function elementsOf(
  data: unknown,
  shape: readonly number[],
  wanted: DType | undefined,
): { elements: TypedArray; dtype: DType } {
  // Refuses what is too large before reading any of it.
  checkedTypeOf(wanted ?? 'bool', shape);
  const dtype = wanted ?? inferDType(data, shape);
  const step = isComplex(dtype) ? 2 : 1;
  const elements = new arrayClasses[dtype](checkedTypeOf(dtype, shape).count * step);
  const isFloating = isInexact(dtype);
  const convert = converterTo(dtype);
  let next = 0;
  forEachRow(data, shape, (row, path) => {
    for (let index = 0; index < row.length; index++, next += step) {
      const value = row[index];
      if (typeof value === 'number' && isFloating) {
        elements[next] = value;
      } else if (step === 2 && isComplexValue(value)) {
        elements[next] = value.re;
        elements[next + 1] = value.im;
      } else if (['number', 'bigint', 'boolean'].includes(typeof value)) {
        const fitted = convert(typeof value === 'bigint' ? value : Number(value));
        if (fitted === undefined) {
          throw DTypeError.at(
            path(index),
            `${dtype} cannot hold ${String(value)}. Choose a wider dtype.`,
          );
        }
        elements[next] = fitted;
      } else {
        refuse(value, path(index));
      }
    }
  });
  return { elements, dtype };
}
