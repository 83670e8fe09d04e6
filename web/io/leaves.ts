// The leaves that files hold as tensors: tensors, Variables and typed arrays.
import { asTensor, Variable } from '../function/variable.js';
import { spellLeaf } from '../nest/spelling.js';
import { isSpecified, Spec } from '../spec/spec.js';
import { bytesIn, isTypedArray, type TypedArray } from '../tensor/dtype.js';
import { borrowBytes } from '../tensor/read.js';
import { hasElements } from '../tensor/tensor.js';
import { Tensor } from '../tensor/index.js';

export type Storable = Tensor | Variable | TypedArray;

export function isStorable(value: unknown): value is Storable {
  return value instanceof Tensor || value instanceof Variable || isTypedArray(value);
}

/** Throws if the leaf is disposed or traced. The path is spelled only then. */
export function requireElements(leaf: unknown, path: () => string): void {
  const value = leaf instanceof Variable ? leaf.current : leaf;
  if (!(value instanceof Tensor) || hasElements(value)) return;
  throw value.storage.refusal!(path());
}

/** A stored leaf as a tensor that lives where the template's leaf does. */
export function tensorFor(slot: unknown, stored: Storable): Tensor {
  const present = slot instanceof Variable ? slot.current : slot;
  const device = present instanceof Tensor ? present.device : null;
  return device ? asTensor(stored).to(device) : asTensor(stored);
}

/** A view that holds until the next tensor is made. */
export function bytesOf(value: Tensor | TypedArray, place: string): Uint8Array {
  return value instanceof Tensor ? borrowBytes(value, place) : bytesIn(value);
}

/** Whether a template's leaf can be filled with a stored one. */
export function fits(slot: unknown, stored: unknown): boolean {
  if (!isSpecified(slot)) return !isSpecified(stored);
  return isStorable(stored) && Spec.of(slot).isCompatibleWith(stored);
}

export function describeLeaf(value: unknown): string {
  return isSpecified(value) ? Spec.of(value).toString() : spellLeaf(value);
}

/** Bit for bit, of two leaves that have one shape and dtype. */
export function sameElements(first: Storable, second: Storable): boolean {
  if (first === second) return true;
  const [left, right] = [first, second]
    .map((each) => asTensor(each))
    .map((each) => bytesOf(each, 'stored'));
  return left!.every((byte, index) => byte === right![index]);
}
