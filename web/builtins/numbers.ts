// len, range, int, float and abs.
import { requireOptions } from '../checks.js';
import { Range } from '../control/range.js';
import { Table } from '../control/table.js';
import { describe, isTensor } from '../control/values.js';
import { ShapeError, ValueError } from '../errors.js';
import { Variable } from '../function/variable.js';
import { isObjectKind, kindOf } from '../nest/node.js';
import { scalar } from '../tensor/create.js';
import { Dim, type Size } from '../tensor/dim.js';
import { defaultFloat, isComplex, type DType } from '../tensor/dtype.js';
import { Block } from '../tensor/heap.js';
import { abs as absOp, arange } from '../tensor/ops.generated.js';
import type { Tensor } from '../tensor/tensor.js';
import { builtin } from './registry.js';

export type TensorLike = Tensor | Variable;

export const current = (value: unknown) => (value instanceof Variable ? value.value : value);

// So that `range(len(x))` has a length that the trace knows.
const sizesOfLengths = new WeakMap<Tensor, Dim>();

/** The length of an array, string, Map, Set, plain object or range; of a tensor, as an int32. */
export const len = builtin<{
  (value: TensorLike): Tensor;
  (value: object | string): number;
}>('len', (given: unknown) => {
  const value = current(given);
  if (isTensor(value) || value instanceof Table) {
    if (isTensor(value) && value.rank === 0) {
      throw new ShapeError(`len: ${describe(value)} is a scalar, which has no length.`);
    }
    const size = isTensor(value) ? value.dim(0) : value.length;
    const length = scalar(size, 'int32');
    sizesOfLengths.set(length, size);
    return length;
  }
  if (value instanceof Range) {
    const { count } = value;
    if (typeof count === 'number') return Math.max(count, 0);
    return (isTensor(count) ? count : scalar(count, 'int32')).maximum(0);
  }
  if (isObjectKind(kindOf(value))) return Object.keys(value as object).length;
  const { length, size } = Object(value) as Record<string, unknown>;
  if (typeof (length ?? size) === 'number' && typeof value !== 'function') return length ?? size;
  throw new ValueError(`len: ${describe(value)} has no length. See tj.builtins.register.`);
});

function boundOf(given: unknown): Size | Tensor {
  const bound = current(given);
  if (isTensor(bound) && bound.rank === 0) {
    const whole = sizesOfLengths.get(bound) ?? bound.astype('int32');
    return isTensor(whole) && whole.storage instanceof Block ? whole.item() : whole;
  }
  if (bound instanceof Dim || Number.isSafeInteger(bound)) return bound as Size;
  throw new ValueError(`range: expected a whole number or a scalar, but got ${describe(bound)}.`);
}

type Bound = Size | TensorLike;

/**
 * The integers from `start` up to, but not including, `stop`. Numbers and Dims give a lazy range.
 * Tensors give an int32 vector, unless its length depends on traced data: that serves `forLoop`.
 */
export const range = builtin<{
  (...bounds: [stop: Size] | [start: Size, stop: Size, step?: Size]): Range;
  (...bounds: [stop: Bound] | [start: Bound, stop: Bound, step?: Bound]): Tensor;
}>('range', (...args: unknown[]) => {
  while (args.length > 0 && args.at(-1) === undefined) args.pop();
  if (args.length < 1 || args.length > 3) {
    throw new ValueError(`range takes 1 to 3 arguments, but got ${args.length}.`);
  }
  const bounds = args.map(boundOf);
  const [start = 0, stop = 0, stride = 1] = args.length === 1 ? [0, ...bounds] : bounds;
  const step = isTensor(stride) ? stride : Number(stride);
  if (step === 0) throw new ValueError('range: the step cannot be 0.');
  const isLazy = bounds.some(isTensor) || !args.map(current).some(isTensor);
  return isLazy
    ? new Range(start, stop, step)
    : arange(start as Size, stop as Size, step as number);
});

function requireReal(value: Tensor, caller: string): Tensor {
  if (!isComplex(value.dtype)) return value;
  throw new ValueError(`${caller}: ${describe(value)} is complex. Take real, imag or abs of it.`);
}

const prefixes: Record<string, number> = { b: 2, o: 8, x: 16 };

function parseInteger(text: string, base: number): number {
  const [, sign, prefix = '', rest = ''] = /^([+-]?)(?:0([box])(?=.))?(.*)$/s.exec(
    text.trim().toLowerCase(),
  )!;
  const radix = base || prefixes[prefix] || 10;
  const digits = prefix && prefixes[prefix] !== radix ? `0${prefix}${rest}` : rest;
  const isValid =
    /^[\da-z]+(_[\da-z]+)*$/.test(digits) &&
    [...digits].every((digit) => digit === '_' || parseInt(digit, 36) < radix);
  if (!isValid) throw new ValueError(`int: ${describe(text)} is no integer in base ${radix}.`);
  return parseInt(sign + digits.replaceAll('_', ''), radix) + 0;
}

/** Truncates toward zero, or parses text. Base 0 follows a prefix such as `0x`. Tensors give int32. */
export const int = builtin<{
  (value: TensorLike | Dim): Tensor;
  (value?: number | bigint | boolean): number;
  (text: string, base?: number | { base?: number }): number;
}>('int', (given: unknown = 0, options?: number | { base?: number }) => {
  const value = current(given);
  if (typeof options !== 'number') requireOptions(options ?? {}, ['base'], 'int');
  const base = typeof options === 'number' ? options : options?.base;
  if (base !== undefined) {
    const isBase = base === 0 || (Number.isInteger(base) && base >= 2 && base <= 36);
    if (!isBase || typeof value !== 'string') {
      throw new ValueError('int: a base goes with text, and is 0 or from 2 to 36.');
    }
  }
  if (typeof value === 'string') return parseInteger(value, base ?? 10);
  if (value instanceof Dim) return scalar(value, 'int32');
  if (isTensor(value)) return requireReal(value, 'int').astype('int32');
  const isNumeric = ['number', 'bigint', 'boolean'].includes(typeof value);
  if (isNumeric && Number.isFinite(Number(value))) return Math.trunc(Number(value)) + 0;
  throw new ValueError(`int: cannot make an integer of ${describe(value)}.`);
});

/** Converts, or parses text. A tensor gets `dtype`, or else the default float, even if narrower. */
export const float = builtin<{
  (value: TensorLike | Dim, dtype?: DType | { dtype?: DType }): Tensor;
  (value?: number | bigint | boolean | string): number;
}>('float', (given: unknown = 0, options?: DType | { dtype?: DType }) => {
  const value = current(given);
  const dtype = (typeof options === 'object' ? options?.dtype : options) ?? defaultFloat;
  if (value instanceof Dim) return scalar(value, dtype);
  if (isTensor(value)) return requireReal(value, 'float').astype(dtype);
  if (['number', 'bigint', 'boolean'].includes(typeof value)) return Number(value);
  const text = typeof value === 'string' ? value.trim().replace(/(?<=\d)_(?=\d)/g, '') : '';
  if (/^[+-]?((\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?|nan|inf(inity)?)$/i.test(text)) {
    return Number(text.replace(/inf.*/i, 'Infinity'));
  }
  throw new ValueError(`float: cannot make a number of ${describe(value)}.`);
});

/** The absolute value of a number, a bigint or a tensor. */
export const abs = builtin<{
  (value: number): number;
  (value: bigint): bigint;
  (value: TensorLike): Tensor;
}>('abs', (value: unknown) => {
  if (typeof value === 'bigint') return value < 0 ? -value : value;
  return typeof value === 'number' ? Math.abs(value) : absOp(value as Tensor);
});
