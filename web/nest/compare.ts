// Comparing the structures of two trees. The core finds and words the differences.
import { embind } from '../core/index.js';
import { encodeStructure, type NestBindings } from './encode.js';
import { asStructure } from './flatten.js';
import type { LeafOptions } from './types.js';

// In the order of DifferenceKind in src/nest/compare.h.
const kinds = ['container', 'length', 'missing', 'extra', 'keyOrder', 'staticData'] as const;

export interface Difference {
  readonly kind: Exclude<(typeof kinds)[number], 'keyOrder'>;
  /** In JavaScript spelling: `tree.layers[1].w`. */
  readonly path: string;
  /** What the first tree has there, in words. */
  readonly expected: string;
  /** What the second has. */
  readonly actual: string;
  readonly message: string;
}

/** Both structures as bytes, unless they match. */
function encodeIfDifferent(a: unknown, b: unknown, options: LeafOptions | undefined) {
  const [first, second] = [asStructure(a, options), asStructure(b, options)];
  if (first.equals(second)) return undefined;
  return [encodeStructure(first, 'sorted'), encodeStructure(second, 'sorted')] as const;
}

/** Throws a StructureError unless two trees or structures have the same containers and keys. */
export function assertSameStructure(a: unknown, b: unknown, options?: LeafOptions): void {
  const both = encodeIfDifferent(a, b, options);
  const remedy = 'The second tree must have the containers and keys of the first.';
  if (both) embind<NestBindings>().requireMatch(...both, false, 'tree', remedy);
}

/** Every place where the containers or keys of two trees or structures differ. */
export function diff(a: unknown, b: unknown, options?: LeafOptions): Difference[] {
  const both = encodeIfDifferent(a, b, options);
  const found: Difference[] = [];
  if (!both) return found;
  embind<NestBindings>().forEachDifference(
    ...both,
    'tree',
    (code, path, expected, actual, message) => {
      found.push({ kind: kinds[code] as Difference['kind'], path, expected, actual, message });
    },
  );
  return found;
}
