// Taking a tree apart into its structure and leaves, and putting it together again.
import { embind } from '../core/index.js';
import { StructureError, ValueError } from '../errors.js';
import { encodeStructure, spellPath, type NestBindings, type Step } from './encode.js';
import { Budget, classify, type LeafTest } from './limits.js';
import { isObjectKind, kindOf, NodeKind, open, rebuild, type Branch, type Shell } from './node.js';
import { leafOrder } from './order.js';
import { spellGiven, spellStatic } from './spelling.js';

/** A container in a structure; null stands for a leaf. */
export interface Fork extends Branch<Fork | null> {
  /** As `leafOrder` gives it. */
  readonly order: readonly number[] | null;
}

/** The containers of a tree, without its leaves. `Tree` is the type of the tree it came from. */
export class Structure<Tree = unknown> {
  // Only for the types: it carries `Tree`, and makes a structure a leaf.
  declare protected readonly treeType?: () => Tree;
  /** @internal */
  readonly skeleton: Fork | null;
  readonly leafCount: number;

  /** @internal */
  constructor(skeleton: Fork | null, leafCount: number) {
    this.skeleton = skeleton;
    this.leafCount = leafCount;
  }

  /** Whether container kinds, lengths and key sets agree. Key order does not matter. */
  equals(other: Structure): boolean {
    return other instanceof Structure && sameSkeleton(this.skeleton, other.skeleton);
  }

  /** The path of a leaf in JavaScript spelling: `tree.layers[1].w`. */
  pathOf(leaf: number, root = 'tree'): string {
    if (!Number.isInteger(leaf) || leaf < 0 || leaf >= this.leafCount) {
      throw new ValueError(
        `There is no leaf ${spellGiven(leaf)} in a structure that has ${this.leafCount}.`,
      );
    }
    let path = '';
    forEachLeaf(this, (steps, index) => {
      if (index === leaf) path = spellPath(root, steps);
    });
    return path;
  }

  /** With `*` for leaves: `{layers: [{w: *, b: *}]}`. */
  toString(): string {
    return embind<NestBindings>().spellStructure(encodeStructure(this, 'insertion'));
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `Structure ${this.toString()}`;
  }
}

function takeApart(
  container: unknown,
  kind: NodeKind,
  depth: number,
  leaves: unknown[],
  budget: Budget,
  isLeaf: LeafTest | undefined,
): Fork {
  // An array is read in place, and so is charged before anything of its length is made.
  const branch = kind === NodeKind.Array ? null : open(container, kind);
  const values = branch === null ? (container as unknown[]) : branch.children;
  const arity = values.length;
  budget.spend(arity, depth);
  const order = branch === null ? null : leafOrder(branch);
  const children = (branch === null ? new Array(arity) : values) as (Fork | null)[];
  for (let index = 0; index < arity; index++) {
    const position = order === null ? index : order[index]!;
    const value = values[position];
    const childKind = classify(value, isLeaf);
    if (childKind === NodeKind.Leaf) {
      leaves.push(value);
      children[position] = null;
    } else {
      children[position] = takeApart(value, childKind, depth + 1, leaves, budget, isLeaf);
    }
  }
  const keys = branch === null ? null : branch.keys;
  return { kind, keys, registration: branch?.registration, data: branch?.data, children, order };
}

// A longer list goes through the budget, as it may be sparse and huge.
const longestFlatList = 1 << 17;

function holdsOnlyLeaves(list: readonly unknown[]): boolean {
  const { length } = list;
  if (length > longestFlatList) return false;
  for (let index = 0; index < length; index++) {
    if (kindOf(list[index]) !== NodeKind.Leaf) return false;
  }
  return true;
}

let flatList = new Structure(null, 0);

/** Most lists are as long as the last one, and share its structure. */
function flatListOf(length: number): Structure {
  if (flatList.skeleton?.children.length === length) return flatList;
  const children = new Array<null>(length).fill(null);
  const skeleton = {
    kind: NodeKind.Array,
    keys: null,
    registration: undefined,
    data: undefined,
    children,
    order: null,
  };
  return (flatList = new Structure(skeleton, length));
}

/** `flatten`, with the name that the tree has in errors. */
export function flattenNamed(
  tree: unknown,
  root: string,
  isLeaf?: LeafTest,
): [leaves: unknown[], structure: Structure] {
  const kind = classify(tree, isLeaf);
  if (kind === NodeKind.Leaf) return [[tree], new Structure(null, 1)];
  if (kind === NodeKind.Array && holdsOnlyLeaves(tree as unknown[])) {
    const list = [...(tree as unknown[])];
    return [list, flatListOf(list.length)];
  }
  const leaves: unknown[] = [];
  const skeleton = takeApart(tree, kind, 0, leaves, new Budget(tree, root, isLeaf), isLeaf);
  return [leaves, new Structure(skeleton, leaves.length)];
}

function putTogether(fork: Fork, leaves: readonly unknown[], cursor: { next: number }): unknown {
  const { children, order } = fork;
  const values = new Array<unknown>(children.length);
  for (let index = 0; index < children.length; index++) {
    const position = order === null ? index : order[index]!;
    const child = children[position]!;
    values[position] = child === null ? leaves[cursor.next++] : putTogether(child, leaves, cursor);
  }
  return rebuild(fork, values);
}

export function assemble(structure: Structure, leaves: readonly unknown[]): unknown {
  if (leaves.length !== structure.leafCount) {
    throw new StructureError(
      `The structure ${structure.toString()} has ${structure.leafCount} ` +
        `${structure.leafCount === 1 ? 'leaf' : 'leaves'}, but got ${leaves.length}. ` +
        'Pass one value for each leaf, in the order that nest.flatten gives.',
    );
  }
  const { skeleton } = structure;
  return skeleton === null ? leaves[0] : putTogether(skeleton, leaves, { next: 0 });
}

/** Visits the leaves in order. `steps` is reused between calls. */
export function forEachLeaf(
  structure: Structure,
  visit: (steps: readonly Step[], leaf: number) => void,
): void {
  const steps: Step[] = [];
  let leaf = 0;
  const descend = (fork: Fork | null): void => {
    if (fork === null) return visit(steps, leaf++);
    for (let index = 0; index < fork.children.length; index++) {
      const position = fork.order?.[index] ?? index;
      steps.push([fork, position]);
      descend(fork.children[position]!);
      steps.pop();
    }
  };
  descend(structure.skeleton);
}

/** The children of `branch` in the order of `shell`'s keys, or null if the containers differ. */
function align<Child>(shell: Shell, arity: number, branch: Branch<Child>): Child[] | null {
  const { keys, children } = branch;
  if (children.length !== arity || shell.registration !== branch.registration) return null;
  const sameKind =
    shell.kind === branch.kind || (isObjectKind(shell.kind) && isObjectKind(branch.kind));
  if (!sameKind) return null;
  if (!Object.is(shell.data, branch.data) && spellStatic(shell.data) !== spellStatic(branch.data)) {
    return null;
  }
  if (keys === null || shell.keys === null) {
    return keys === shell.keys || arity === 0 ? children : null;
  }
  let same = 0;
  while (same < arity && keys[same] === shell.keys[same]) same++;
  if (same === arity) return children;
  const byKey = new Map(keys.map((key, position) => [key, children[position]!]));
  return shell.keys.every((key) => byKey.has(key))
    ? shell.keys.map((key) => byKey.get(key)!)
    : null;
}

function sameSkeleton(left: Fork | null, right: Fork | null): boolean {
  if (left === null || right === null) return left === right;
  const partners = align(left, left.children.length, right);
  if (partners === null) return false;
  for (let position = 0; position < partners.length; position++) {
    if (!sameSkeleton(left.children[position]!, partners[position]!)) return false;
  }
  return true;
}

function collect(fork: Fork, value: unknown, isPrefix: boolean, found: unknown[]): boolean {
  const { children, order } = fork;
  const kind = kindOf(value);
  if (kind === NodeKind.Leaf) return false;
  const areArrays = kind === NodeKind.Array && fork.kind === kind;
  const values = areArrays ? (value as unknown[]) : align(fork, children.length, open(value, kind));
  if (values === null || values.length !== children.length) return false;
  for (let index = 0; index < children.length; index++) {
    const position = order === null ? index : order[index]!;
    const child = children[position]!;
    if (child !== null) {
      if (!collect(child, values[position], isPrefix, found)) return false;
    } else if (isPrefix || kindOf(values[position]) === NodeKind.Leaf) {
      found.push(values[position]);
    } else {
      return false;
    }
  }
  return true;
}

/** How a tree is to match a structure, and what an error then says. */
export interface Matching {
  /** Whether a leaf of the structure stands for any subtree. */
  readonly isPrefix: boolean;
  /** The tree's name in paths. */
  readonly root: string;
  readonly remedy: string;
}

/** What `tree` has at each leaf of `structure`, paired by key. The core explains a mismatch. */
export function leavesAt(structure: Structure, tree: unknown, matching: Matching): unknown[] {
  const { skeleton } = structure;
  const { isPrefix, root, remedy } = matching;
  const found: unknown[] = [];
  if (skeleton === null && (isPrefix || kindOf(tree) === NodeKind.Leaf)) return [tree];
  if (skeleton !== null && collect(skeleton, tree, isPrefix, found)) return found;
  const expected = encodeStructure(structure, 'sorted');
  const actual = encodeStructure(flattenNamed(tree, root)[1], 'sorted');
  embind<NestBindings>().requireMatch(expected, actual, isPrefix, root, remedy);
  throw StructureError.at(root, `changed while it was being read. ${remedy}`);
}
