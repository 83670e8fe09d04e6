// Small helpers for writing layers.
/// <reference lib="esnext.disposable" preserve="true" />
import { ValueError } from '../errors.js';
import { spellStatic } from '../nest/spelling.js';

/** The ceiling of the base-2 logarithm, exactly. */
export function ilog2(x: number | bigint): number {
  if (typeof x === 'bigint' && x > 0n) return x === 1n ? 0 : (x - 1n).toString(2).length;
  if (typeof x !== 'number' || !(x > 0 && x < Infinity)) {
    throw new ValueError(`ilog2 takes a finite number above 0, but got ${spellStatic(x)}.`);
  }
  // Scaling by two is exact, whereas Math.log2 rounds and `**` need not be.
  let exponent = 0;
  for (; x > 1; x /= 2) exponent++;
  for (; x <= 0.5; x *= 2) exponent--;
  return exponent;
}

function repeated<Value>(value: Value, count: number, caller: string): readonly Value[] {
  if (!Number.isInteger(count) || count < 0 || count > 1 << 24) {
    throw new ValueError(`${caller} takes a count of axes, but got ${spellStatic(count)}.`);
  }
  return Object.freeze(Array.from({ length: count }, () => value));
}

/** A frozen array: a number `count` times, or the elements of an iterable, however many. */
export function toTuple(value: number, count: number): readonly number[];
export function toTuple<Value>(value: Iterable<Value>, count?: number): readonly Value[];
export function toTuple(value: number | Iterable<number>, count: number): readonly number[];
export function toTuple(value: number | Iterable<unknown>, count?: number): readonly unknown[] {
  if (typeof value === 'number') return repeated(value, count!, 'toTuple');
  if (typeof value?.[Symbol.iterator] !== 'function') {
    throw new ValueError(`toTuple takes a number or an iterable, but got ${spellStatic(value)}.`);
  }
  return Object.freeze([...value]);
}

type Pair = readonly [before: number, after: number];
export type Padding = 'SAME' | 'VALID' | readonly Pair[];

function isPair(value: unknown): value is Pair {
  return Array.isArray(value) && value.length === 2 && [...value].every(Number.isInteger);
}

/** 'SAME', 'VALID', or one frozen `[before, after]` for each of `count` axes. */
export function toPadding(
  padding: string | number | readonly number[] | readonly (readonly number[])[],
  count: number,
): Padding {
  if (typeof padding === 'string') {
    const name = padding.toUpperCase();
    if (name === 'SAME' || name === 'VALID') return name;
  }
  const frozen = ([before, after]: Pair): Pair => Object.freeze([before, after]);
  const shared: unknown = typeof padding === 'number' ? [padding, padding] : padding;
  if (isPair(shared)) return repeated(frozen(shared), count, 'toPadding');
  const pairs: unknown[] | undefined = Array.isArray(padding) ? [...padding] : undefined;
  if (pairs && pairs.length === count && pairs.every(isPair))
    return Object.freeze(pairs.map(frozen));
  throw new ValueError(
    `Padding must be 'SAME', 'VALID', an integer, [before, after], or one such pair for each of ` +
      `${spellStatic(count)} axes, but got ${spellStatic(padding)}.`,
  );
}

/** A scope for `using` that does nothing. */
export function dummyContext(): Disposable & { readonly value: null } {
  return { value: null, [Symbol.dispose]() {} };
}
