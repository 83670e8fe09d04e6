// A mapping whose entries are its properties.
import { ValueError } from '../errors.js';

export type EasyDict<Value = unknown> = Record<string, Value>;

type Source<Value> = Iterable<readonly [string, Value]> | Readonly<Record<string, Value>>;

interface EasyDictConstructor {
  new <Value>(pairs: Iterable<readonly [string, Value]>): EasyDict<Value>;
  new <Entries extends object>(entries: Entries): Entries;
  new <Value = unknown>(...sources: Source<Value>[]): EasyDict<Value>;
  <Value>(pairs: Iterable<readonly [string, Value]>): EasyDict<Value>;
  <Entries extends object>(entries: Entries): Entries;
  <Value = unknown>(...sources: Source<Value>[]): EasyDict<Value>;
}

function pairsOf(source: unknown): unknown[][] {
  if (typeof source === 'object' && source !== null) {
    const pairs: unknown[] =
      Symbol.iterator in source ? [...(source as Iterable<unknown>)] : Object.entries(source);
    const isPair = (pair: unknown) => Array.isArray(pair) && pair.length === 2;
    if (pairs.every(isPair)) return pairs as unknown[][];
  }
  throw new ValueError('EasyDict takes objects, Maps or lists of [key, value] pairs.');
}

/**
 * A shallow copy of objects, Maps or lists of pairs, with no prototype, so that no key hides a
 * method or is inherited. Later sources win. `new` is optional.
 */
export const EasyDict = function EasyDict(...sources: unknown[]) {
  const dictionary = Object.create(null) as Record<PropertyKey, unknown>;
  for (const source of sources) {
    if (source === undefined) continue;
    for (const [key, value] of pairsOf(source)) dictionary[key as PropertyKey] = value;
  }
  return dictionary;
} as EasyDictConstructor;

Object.defineProperty(EasyDict, Symbol.hasInstance, {
  value: (value: unknown) =>
    typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === null,
});
