// The state of a loop over tensors, which every turn must hand on in the same form.
//
// A plain number in it starts as a weak tensor, and may take another dtype and shape from the body.
import { unpromised } from '../function/outline.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import type { Tensor } from '../tensor/tensor.js';
import {
  describe,
  disagreement,
  isAlike,
  isData,
  isTensor,
  isWeak,
  settled,
  toTensor,
  weak,
} from './values.js';

export class LoopState {
  /** Tensors, and static values that never change. */
  leaves: unknown[];
  /** How many turns have changed the type of what was a number. */
  changes = 0;
  readonly #structure: Structure;
  readonly #wasNumber: boolean[];
  readonly #matching;

  constructor(
    tree: unknown,
    readonly caller: string,
  ) {
    const [leaves, structure] = flattenNamed(tree, 'state');
    this.#structure = structure;
    this.leaves = leaves.map((leaf, index) => {
      if (typeof leaf === 'number') return weak(leaf);
      return isData(leaf) && !isWeak(leaf) ? this.convert(leaf, undefined, index) : leaf;
    });
    this.#wasNumber = this.leaves.map(isWeak);
    const remedy = `The body of ${caller} must give a state with the structure, dtypes and shapes of the one that it gets.`;
    this.#matching = { isPrefix: false, root: 'state', remedy };
  }

  convert(leaf: unknown, like: Tensor | undefined, index: number): Tensor {
    return toTensor(leaf, like?.dtype, () => this.#structure.pathOf(index, 'state'));
  }

  /** For the body, in containers of its own. */
  tree(): never {
    return assemble(this.#structure, this.leaves) as never;
  }

  /** For the caller, after the last turn. */
  result(): never {
    this.leaves = this.leaves.map((leaf) => (isTensor(leaf) ? settled(leaf) : leaf));
    return this.tree();
  }

  /** Takes what the body gave. */
  advance(tree: unknown): void {
    const nexts = leavesAt(this.#structure, unpromised(tree), this.#matching);
    let hasChanged = false;
    for (let index = 0; index < nexts.length; index++) {
      const before = this.leaves[index];
      let after = nexts[index];
      // A body that only has effects may give nothing for a state of null.
      if (before === null && after === undefined) after = nexts[index] = null;
      if (Object.is(before, after)) continue;
      if (isTensor(before) && isData(after)) {
        if (!isWeak(before)) after = this.convert(after, before, index);
        else if (typeof after === 'number') after = weak(after);
        else if (!isWeak(after)) after = this.convert(after, undefined, index);
        nexts[index] = after;
        if (isAlike(before, after as Tensor)) continue;
        // One number may get its type from another, a turn later.
        hasChanged = this.#wasNumber[index]! && this.changes <= nexts.length + 1;
        if (hasChanged) continue;
      }
      throw disagreement(
        this.#structure.pathOf(index, 'state'),
        before,
        after,
        `is ${describe(before)} before a turn, but ${describe(after)} after it. ` +
          this.#matching.remedy,
      );
    }
    if (hasChanged) this.changes++;
    this.leaves = nexts;
  }
}
