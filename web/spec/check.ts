// Specs over whole structures.
import { embind } from '../core/index.js';
import { Outline } from '../function/outline.js';
import { Variable } from '../function/variable.js';
import { Request } from '../function/wire.js';
import { map } from '../nest/map.js';
import type { Substitute } from '../nest/types.js';
import { Dim } from '../tensor/dim.js';
import { Tensor } from '../tensor/tensor.js';
import { checkOnce } from './known-fits.js';
import { isSpecified, isSymbolic, Spec, type SpecBindings, type Specified } from './spec.js';

/** `Tree` with a spec for each tensor. */
export type SpecsOf<Tree> = Substitute<Tree, Specified, Spec>;

/** Replaces tensors by their specs. `batch` leaves axis 0 open, and scalars alone. */
export function specOf<Tree>(tree: Tree, options: { batch?: boolean } = {}): SpecsOf<Tree> {
  const describe = (leaf: unknown) => {
    if (!isSpecified(leaf)) return leaf;
    if (!options?.batch) return Spec.of(leaf);
    const { shape, dtype } = leaf instanceof Tensor ? leaf : Spec.of(leaf);
    return new Spec(shape?.length ? [null, ...shape.slice(1)] : shape, dtype);
  };
  return map(describe, tree as unknown) as SpecsOf<Tree>;
}

export function requireFit(expected: Outline, actual: Outline, remedy: string): void {
  const symbolic = [...expected.leaves, ...actual.leaves].filter((leaf) =>
    leaf instanceof Tensor || leaf instanceof Variable
      ? isSymbolic(leaf.type)
      : leaf instanceof Dim && leaf.owner !== null,
  );
  actual.write(expected.write(new Request())).send();
  embind<SpecBindings>().requireSignatureFit(symbolic.length > 0, actual.root, remedy);
}

/**
 * Throws unless `values` has the structure of `specs`, tensors that fit them, and equal static
 * leaves. The error lists every mismatch by its path.
 */
export function assertCompatible(specs: unknown, values: unknown): void {
  const remedy = 'Correct the values, or leave sizes that vary open with null.';
  checkOnce(specs, values, () =>
    requireFit(new Outline(specs, 'specs'), new Outline(values, 'values'), remedy),
  );
}
