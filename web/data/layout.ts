// What all the elements of a dataset have in common.
import { ValueError } from '../errors.js';
import { isGrid, isTensor, toTensor } from '../control/values.js';
import { Outline } from '../function/outline.js';
import { kindOf, NodeKind } from '../nest/node.js';
import { spellStatic } from '../nest/spelling.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import { requireFit } from '../spec/check.js';
import { Spec, type SpecSize } from '../spec/spec.js';
import { share, type Tensor } from '../tensor/tensor.js';

/** Starts the name of a size that users see as null, but that is known to be shared. */
export const unnamed = '#';

export class Layout {
  readonly structure: Structure;
  readonly specs: Spec[];
  readonly key: string;
  /** The leaf and axis where each open size first appears. */
  readonly openSizes: [leaf: number, axis: number][] = [];
  /** For each leaf and axis: a fixed size, or `~n` for the nth open one. */
  readonly #sizes: number[][];
  /** The last tensors that were found to fit. */
  #accepted: Tensor['type'][] = [];

  constructor(elementSpec: unknown) {
    const [leaves, structure] = flattenNamed(elementSpec, 'elementSpec');
    const odd = leaves.findIndex((leaf) => !(leaf instanceof Spec));
    if (odd >= 0) {
      throw ValueError.at(
        structure.pathOf(odd, 'elementSpec'),
        'expected a spec. Use tj.spec or tj.specOf(element).',
      );
    }
    [this.structure, this.specs] = [structure, leaves as Spec[]];
    this.key = spellStatic(this.assemble(this.specs.map(String))).replaceAll('"', '');
    const names: SpecSize[] = [];
    this.#sizes = this.specs.map(({ shape }, leaf) =>
      (shape ?? []).map((size, axis) => {
        if (typeof size === 'number') return size;
        if (size !== null && names.includes(size)) return ~names.indexOf(size);
        this.openSizes.push([leaf, axis]);
        return ~(names.push(size) - 1);
      }),
    );
  }

  assemble(leaves: readonly unknown[]): never {
    return assemble(this.structure, leaves) as never;
  }

  /** The specs in the structure of an element. */
  get specTree(): unknown {
    return this.assemble(this.specs);
  }

  /** The specs, each with another shape. */
  reshaped(change: (shape: readonly SpecSize[]) => SpecSize[]): never {
    return this.assemble(
      this.specs.map(({ shape, dtype }) => new Spec(shape && change(shape), dtype)),
    );
  }

  /** The shape of each leaf, given the open sizes. */
  shapesAt(sizes: readonly number[]): number[][] {
    return this.#sizes.map((shape) => shape.map((size) => (size < 0 ? sizes[~size]! : size)));
  }

  /** A tensor for each leaf of `tree`. Numbers and arrays take the dtype of their spec. */
  tensorsOf(tree: unknown, root: string, remedy: string): Tensor[] {
    const { structure, specs } = this;
    const leaves = leavesAt(structure, tree, { isPrefix: true, root, remedy });
    if (leaves.some((leaf) => kindOf(leaf) !== NodeKind.Leaf && !isGrid(leaf))) {
      leavesAt(structure, tree, { isPrefix: false, root, remedy });
    }
    return leaves.map((leaf, index) => {
      const value = toTensor(leaf, specs[index]!.dtype, () => structure.pathOf(index, root));
      return isTensor(leaf) ? share(value) : value;
    });
  }

  /** What a source gave as its nth element, checked, and in handles of its own. */
  conform(value: unknown, index: number): unknown {
    const remedy = `Element ${index} does not fit the elementSpec. Correct one of the two.`;
    const tensors = this.tensorsOf(value, 'element', remedy);
    const element: unknown = this.assemble(tensors);
    if (tensors.some(({ type }, leaf) => type !== this.#accepted[leaf])) {
      requireFit(new Outline(this.specTree, ''), new Outline(element, 'element'), remedy);
      this.#accepted = tensors.map(({ type }) => type);
    }
    return element;
  }
}
