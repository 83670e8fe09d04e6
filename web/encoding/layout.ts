// The tensors of one of an encoder's trees as a flat list, with its constants kept aside.
import { ValueError } from '../errors.js';
import { asTensor } from '../function/variable.js';
import { pathsOf } from '../nest/flatten.js';
import { keyText } from '../nest/order.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import type { Path } from '../nest/types.js';
import { Spec } from '../spec/spec.js';
import { Tensor } from '../tensor/index.js';

export const joinPath = (keys: Path) => keys.map(keyText).join('/');

export class Layout<Tree = unknown> {
  /** Of each tensor. */
  readonly paths: string[] = [];
  readonly specs: Spec[] = [];
  readonly #name: string;
  readonly #structure: Structure;
  /** A `Spec` stands for a tensor. */
  readonly #leaves: unknown[];
  readonly #positions: number[] = [];

  /** `varies` tells the tensors whose sizes are not those of the example. */
  constructor(name: string, example: Tree, varies = (_path: Path) => false) {
    const [leaves, structure] = flattenNamed(example, name);
    this.#name = name;
    this.#structure = structure;
    this.#leaves = pathsOf(structure).map((path, position) => {
      const leaf = asTensor(leaves[position]);
      if (!(leaf instanceof Tensor)) return leaf;
      const isOpen = varies(path);
      const shape = leaf.shape.map((size) => (isOpen ? null : size));
      this.#positions.push(position);
      this.paths.push(joinPath(path));
      this.specs.push(new Spec(shape, leaf.dtype));
      return this.specs.at(-1);
    });
  }

  /** The other side knows only the example's constants, so they must not have changed. */
  flatten(tree: Tree): Tensor[] {
    const remedy = 'A stage must give the same keys and constants each round: vary only tensors.';
    const root = this.#name;
    const tensors: Tensor[] = [];
    leavesAt(this.#structure, tree, { isPrefix: false, root, remedy }).forEach((given, at) => {
      const leaf = asTensor(given);
      if (leaf instanceof Tensor && this.#positions[tensors.length] === at) {
        tensors.push(leaf);
      } else if (!Object.is(leaf, this.#leaves[at])) {
        throw ValueError.at(
          this.#structure.pathOf(at, root),
          `it was ${String(this.#leaves[at])} at first. ${remedy}`,
        );
      }
    });
    return tensors;
  }

  restore(tensors: readonly Tensor[]): Tree {
    const leaves = this.#leaves.slice();
    this.#positions.forEach((position, index) => (leaves[position] = tensors[index]));
    return assemble(this.#structure, leaves) as Tree;
  }
}
