// How plain values become tensors in states, branches, defaults and elements.
import { DTypeError, ShapeError, TreejitError, ValueError } from '../errors.js';
import { unpromised } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { spellLeaf } from '../nest/spelling.js';
import type { Substitute } from '../nest/types.js';
import { fits } from '../spec/spec.js';
import { fromNumber, fromTypedArray, scalar, tensor } from '../tensor/create.js';
import { Dim } from '../tensor/dim.js';
import {
  defaultFloat,
  isInexact,
  isTypedArray,
  type DType,
  type TypedArray,
} from '../tensor/dtype.js';
import type { TensorData } from '../tensor/elements.js';
import { Block } from '../tensor/heap.js';
import { handOver, requireElements, share, Tensor } from '../tensor/tensor.js';
import { maxRank, typeOf, weakFloat, weakInteger, Weakness } from '../tensor/type.js';

type Plain = number | boolean | bigint | Dim | TypedArray;

/** `Tree` with a `Leaf` for each tensor and each value that can become one. */
export type AsTensors<Tree, Leaf = Tensor> = Substitute<Tree, Tensor | Plain, Leaf>;

/** `Tree` as a function may give it, where it is to become tensors. The tuple keeps others tuples. */
export type OrPlain<Tree> = NoInfer<AsTensors<Tree, Tensor | Plain>> | readonly [never];

export const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;
const isPrimitive = (value: unknown) => ['number', 'boolean', 'bigint'].includes(typeof value);

/** Whether a leaf is a tensor or can become one. */
export function isData(leaf: unknown): boolean {
  return isTensor(leaf) || isPrimitive(leaf) || leaf instanceof Dim || isTypedArray(leaf);
}

/** Whether it is nested arrays of numbers, going by the first. */
export function isGrid(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  for (let axis = 0; axis < maxRank && Array.isArray(value); axis++) {
    if (value.length === 0) return true;
    value = value[0];
  }
  return isPrimitive(value);
}

/** A tensor that acts as a plain number does: it takes the dtype of the one that it meets. */
export function weak(value: number): Tensor {
  return fromNumber(Number.isInteger(value) ? weakInteger : weakFloat, value);
}

export function isWeak(value: unknown): boolean {
  return isTensor(value) && value.type.weakness !== Weakness.None;
}

/** A weak tensor in a dtype of its own, and any other as it is. */
export function settled(value: Tensor, dtype: DType = defaultFloat): Tensor {
  return isWeak(value) ? share(value, typeOf('float64', [])).astype(dtype) : value;
}

export function describe(leaf: unknown): string {
  if (!isTensor(leaf)) return spellLeaf(leaf);
  return isWeak(leaf) ? 'a number' : leaf.type.toString();
}

/** Plain values take the dtype if it holds them exactly. Tensors and typed arrays keep theirs. */
export function toTensor(leaf: unknown, dtype: DType | undefined, path: () => string): Tensor {
  if (isTensor(leaf)) {
    if (leaf.storage !== recorder && leaf.storage.refusal && !leaf.device) {
      requireElements(leaf, path());
    }
    const isFraction = leaf.type.weakness === Weakness.Float;
    return settled(leaf, isFraction && dtype && !isInexact(dtype) ? defaultFloat : dtype);
  }
  if (isTypedArray(leaf)) return handOver(fromTypedArray(leaf));
  if (leaf instanceof Dim) return scalar(leaf, dtype ?? 'int32');
  try {
    if (dtype && !isInexact(dtype)) {
      const isMisfit = (value: unknown) =>
        typeof value === 'number' && (dtype === 'bool' || !Number.isInteger(value));
      const misfit = [leaf].flat(maxRank).find(isMisfit);
      if (misfit !== undefined) {
        throw new DTypeError(`expected ${dtype}, but got the number ${String(misfit)}.`);
      }
    }
    return typeof leaf === 'number' ? scalar(leaf, dtype) : tensor(leaf as TensorData, { dtype });
  } catch (error) {
    if (!(error instanceof TreejitError)) throw error;
    const Refusal = error.constructor as typeof TreejitError;
    throw Refusal.at(path(), `${error.message.replace(/^data: /, '')}`);
  }
}

/** What this assumes of symbolic sizes is guarded. */
export function isAlike(left: Tensor, right: Tensor): boolean {
  return (
    left.type === right.type || (isWeak(left) === isWeak(right) && fits(left.type, right.type))
  );
}

/** The error for two leaves that had to agree. */
export function disagreement(path: string, left: unknown, right: unknown, text: string): Error {
  const areTensors = isTensor(left) && isTensor(right);
  const Refusal = areTensors ? (left.dtype === right.dtype ? ShapeError : DTypeError) : ValueError;
  return Refusal.at(path, text);
}

/** A test as a boolean, or as a bool scalar if its value cannot be had at once. */
export function verdictOf(test: unknown, caller: string): boolean | Tensor {
  if (!isTensor(test)) {
    if (Object(unpromised(test)) !== test) return Boolean(test);
    throw new ValueError(
      `${caller}: a test is a boolean or a bool tensor, but got ${describe(test)}.`,
    );
  }
  if (test.type.isInexact) {
    throw new DTypeError(
      `${caller}: a test is a bool tensor, but got ${describe(test)}. Compare it, as with greater.`,
    );
  }
  if (test.size !== 1) {
    throw new ShapeError(
      `${caller}: a test has one element, but got ${describe(test)}. Reduce it with any or all, ` +
        'or choose by element with tj.where.',
    );
  }
  if (test.storage instanceof Block) return Boolean(test.item());
  return test.reshape([]).astype('bool');
}

/** A test as a bool scalar. */
export function flagOf(test: unknown, caller: string): Tensor {
  return toTensor(verdictOf(test, caller), 'bool', () => caller);
}
