// Keeps walks finite. A walk only counts; once it gets unusually deep or large, one audit looks over
// the whole tree for cycles and measures it, without calling the user's function on any more leaves.
import { LimitError, StructureError } from '../errors.js';
import { spellPath, type Step } from './encode.js';
import { kindOf, NodeKind, open, type Branch } from './node.js';

// As in src/nest/structure.h. A subtree counts each time that it is used.
export const maxDepth = 1000;
const maxNodes = 1 << 24;
/** For the arguments or the results of a trace, as maxGraphNodes in src/graph/graph.h. */
export const maxTracedNodes = 1_000_000;

const auditDepth = 48;
const auditNodes = 1 << 17;
// Smaller subtrees are measured again faster than they are looked up.
const rememberedNodes = 32;

export type LeafTest = (value: unknown) => boolean;

/** `kindOf`, except that `isLeaf` may make a leaf of a container. */
export function classify(value: unknown, isLeaf: LeafTest | undefined): NodeKind {
  const kind = kindOf(value);
  return isLeaf !== undefined && kind !== NodeKind.Leaf && isLeaf(value) ? NodeKind.Leaf : kind;
}

function tooDeep(path: string): LimitError {
  const remedy = 'Use an array in place of a long chain.';
  return LimitError.at(path, `containers may nest ${maxDepth} deep at most. ${remedy}`);
}

function tooLarge(path: string, most: number): LimitError {
  return LimitError.at(
    path,
    `this structure may have ${most} nodes at most, and a shared subtree counts each ` +
      'time that it is used. Keep bulk numbers in tensors.',
  );
}

function audit(tree: unknown, root: string, isLeaf: LeafTest | undefined, most: number): void {
  const steps: Step[] = [];
  const depthOfAncestor = new Map<unknown, number>();
  const sizes = new Map<unknown, number>();
  const pathTo = (depth?: number) => spellPath(root, steps.slice(0, depth));
  let total = 1;

  const measure = (container: unknown, kind: NodeKind): void => {
    const known = sizes.get(container);
    const before = total;
    if (known !== undefined) {
      total += known;
      if (total > most) throw tooLarge(root, most);
      return;
    }
    if (depthOfAncestor.has(container)) {
      const path = pathTo();
      const remedy = 'A structure cannot contain itself: remove the cycle.';
      const ancestor = pathTo(depthOfAncestor.get(container));
      throw StructureError.at(path, `refers back to ${ancestor}. ${remedy}`);
    }
    if (steps.length === maxDepth) throw tooDeep(pathTo(8));
    if (Array.isArray(container) && container.length > most) throw tooLarge(pathTo(), most);
    const branch = open(container, kind);
    total += branch.children.length;
    if (total > most) throw tooLarge(root, most);
    depthOfAncestor.set(container, steps.length);
    for (let position = 0; position < branch.children.length; position++) {
      const childKind = classify(branch.children[position], isLeaf);
      if (childKind === NodeKind.Leaf) continue;
      steps.push([branch, position]);
      measure(branch.children[position], childKind);
      steps.pop();
    }
    depthOfAncestor.delete(container);
    if (total - before >= rememberedNodes) sizes.set(container, total - before);
  };
  measure(tree, kindOf(tree));
}

/** The limits of one walk over one tree. */
export class Budget {
  #nodes = 1;
  #nodeBound = auditNodes;
  #depthBound = auditDepth;
  readonly #tree: unknown;
  readonly #root: string;
  readonly #most: number;
  readonly #isLeaf: LeafTest | undefined;

  /** `root` names the tree in errors. */
  constructor(tree: unknown, root: string, isLeaf?: LeafTest, most = maxNodes) {
    this.#most = most;
    this.#tree = tree;
    this.#root = root;
    this.#isLeaf = isLeaf;
  }

  /** Call this on entering each container; the root's depth is 0. */
  spend(arity: number, depth: number): void {
    this.#nodes += arity;
    if (this.#nodes > this.#nodeBound || depth >= this.#depthBound) this.#overdrawn(depth);
  }

  /** `spend` and `open`. An array is charged before it is copied, as it may be sparse and huge. */
  open(container: unknown, kind: NodeKind, depth: number): Branch {
    if (kind === NodeKind.Array) this.spend((container as unknown[]).length, depth);
    const branch = open(container, kind);
    if (kind !== NodeKind.Array) this.spend(branch.children.length, depth);
    return branch;
  }

  #overdrawn(depth: number): void {
    if (this.#nodeBound === this.#most) {
      // The audit does not see the depth of a subtree's second use, nor a tree that changes.
      throw depth >= maxDepth ? tooDeep(this.#root) : tooLarge(this.#root, this.#most);
    }
    audit(this.#tree, this.#root, this.#isLeaf, this.#most);
    this.#nodeBound = this.#most;
    this.#depthBound = maxDepth;
  }
}
