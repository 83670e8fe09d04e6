// The trees that derivatives are taken of and by.
import { settled } from '../control/values.js';
import { DTypeError, ShapeError, ValueError } from '../errors.js';
import { Outline, unregistered } from '../function/outline.js';
import { recorder, type Cell } from '../function/recorder.js';
import { Variable } from '../function/variable.js';
import { spellGiven } from '../nest/spelling.js';
import { flattenNamed, leavesAt } from '../nest/structure.js';
import { fits } from '../spec/spec.js';
import { fromTypedArray, scalar } from '../tensor/create.js';
import { isTypedArray } from '../tensor/dtype.js';
import { handOver, hasElements, Tensor } from '../tensor/tensor.js';
import { applyStep, Step } from './steps.js';

/** A leaf as a tensor that the open trace can use, if it has elements. */
function tensorIn(leaf: unknown, path: () => string): Tensor | undefined {
  if (leaf instanceof Variable) return leaf.value;
  if (isTypedArray(leaf)) return handOver(fromTypedArray(leaf));
  if (!(leaf instanceof Tensor)) return undefined;
  if (leaf.storage !== recorder && !hasElements(leaf)) throw leaf.storage.refusal!(path());
  return settled(leaf);
}

/** A tree, and the tensors among its leaves. */
export class TensorTree {
  readonly outline: Outline;
  readonly tensors: Tensor[] = [];
  /** The leaf that each tensor is. */
  readonly places: number[] = [];

  constructor(tree: unknown, root: string) {
    this.outline = new Outline(tree, root);
    this.outline.leaves.forEach((leaf, index) => {
      const tensor = tensorIn(leaf, () => this.outline.pathOf(index));
      if (!tensor) return;
      this.tensors.push(tensor);
      this.places.push(index);
    });
  }

  pathOf(tensor: number): string {
    return this.outline.pathOf(this.places[tensor]!);
  }

  /** The tree with these in place of its tensors. Other leaves stay. */
  with(replacements: readonly unknown[]): unknown {
    const leaves = this.outline.leaves.slice();
    this.places.forEach((place, index) => (leaves[place] = replacements[index]));
    return this.outline.fill(leaves);
  }

  /** What a tree of tangents or cotangents has for each tensor. Keys pair by name. */
  partnersIn(tree: unknown, root: string, tensors = this.tensors): Tensor[] {
    const numbered = this.outline.fill(this.outline.leaves.map((_, index) => index));
    const [order, structure] = flattenNamed(numbered, this.outline.root);
    const remedy = `Give ${root} the structure, dtypes and shapes of ${this.outline.root}.`;
    const leaves: unknown[] = [];
    leavesAt(structure, tree, { isPrefix: false, root, remedy }).forEach((leaf, index) => {
      leaves[order[index] as number] = leaf;
    });
    return tensors.map((own, index) => {
      // Nothing flows through integers.
      if (!own.type.isInexact) return own;
      const leaf = leaves[this.places[index]!];
      const path = () => root + this.pathOf(index).slice(this.outline.root.length);
      const given = typeof leaf === 'number' ? scalar(leaf, own.dtype) : tensorIn(leaf, path);
      if (given && (given.type === own.type || fits(own.type, given.type))) return given;
      const Refusal = given ? (given.dtype === own.dtype ? ShapeError : DTypeError) : ValueError;
      const actual = given?.type.toString() ?? spellGiven(leaf);
      throw Refusal.at(path(), `expected ${own.type.toString()}, but got ${actual}. ${remedy}`);
    });
  }
}

/** A tree to differentiate by. Leaves such as strings and null are passed over. */
export function differentiable(tree: unknown, root: string): TensorTree {
  const inputs = new TensorTree(tree, root);
  const { outline, tensors } = inputs;
  const isPlaced = new Set(inputs.places);
  outline.leaves.forEach((leaf, index) => {
    if (typeof leaf === 'number' || typeof leaf === 'bigint') {
      throw ValueError.at(
        outline.pathOf(index),
        `a derivative is taken by tensors, but this is the plain number ${leaf}. Use ` +
          `tj.scalar(${leaf}), or move it to an argument that is not differentiated.`,
      );
    }
    if (typeof leaf === 'object' && leaf !== null && !isPlaced.has(index)) {
      throw unregistered(leaf, outline.pathOf(index));
    }
  });
  const exact = tensors.findIndex(({ type }) => !type.isInexact);
  if (exact < 0) return inputs;
  throw DTypeError.at(
    inputs.pathOf(exact),
    'a derivative is taken by float or complex tensors, but this is ' +
      `${tensors[exact]!.type.toString()}. Convert it with astype, or move it to an argument ` +
      'that is not differentiated.',
  );
}

/**
 * Calls `body` on the trees with their tensors marked. A Variable stays itself, and gives its marked
 * value for as long. Gives the result, and the marks of all the trees in order.
 */
export function watching<Result>(
  trees: readonly TensorTree[],
  body: (marked: unknown[]) => Result,
): [Result, Tensor[]] {
  const marks: Tensor[] = [];
  const states = new Map<Cell, { before: Tensor; mark: Tensor }>();
  const marked = trees.map((tree) => {
    const leaves = applyStep(Step.Watch, [tree.tensors]).map((mark, index) => {
      const leaf = tree.outline.leaves[tree.places[index]!];
      if (!(leaf instanceof Variable)) {
        marks.push(new Tensor(mark.type, mark.storage, mark.offset));
        return mark;
      }
      const cell = recorder!.cellOf(leaf);
      if (!states.has(cell)) states.set(cell, { before: cell.value, mark });
      marks.push((cell.value = states.get(cell)!.mark));
      return leaf;
    });
    return tree.with(leaves);
  });
  try {
    return [body(marked), marks];
  } finally {
    for (const [cell, { before, mark }] of states) {
      if (cell.value === mark) cell.value = before;
    }
  }
}

/** Deals one tensor for each mark back into the trees' structures. */
export function shapedLike(trees: readonly TensorTree[], tensors: readonly unknown[]): unknown[] {
  let next = 0;
  return trees.map((tree) => tree.with(tensors.slice(next, (next += tree.tensors.length))));
}
