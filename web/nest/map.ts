// Functions over the leaves of one tree, or of several that pair by key.
import { ValueError } from '../errors.js';
import { asStructure, flatten, leafTest, pathsOf, prefixMatching } from './flatten.js';
import { Budget, type LeafTest } from './limits.js';
import { kindOf, NodeKind, open, rebuild } from './node.js';
import { leafOrder } from './order.js';
import { assemble, flattenNamed, leavesAt, type Structure } from './structure.js';
import type { LeafOf, LeafOptions, LeavesOf, MapLeaves, Path } from './types.js';

type Mapper = (...leaves: unknown[]) => unknown;
type AnyMapper = (...leaves: never[]) => unknown;

function requireFunction(fn: unknown, name: string): asserts fn is Mapper {
  if (typeof fn !== 'function') {
    throw new ValueError(`nest.${name} takes a function before its trees, but got ${typeof fn}.`);
  }
}

/** One tree needs no structure, so it is mapped in a single pass. */
function mapOne(fn: Mapper, container: unknown, kind: NodeKind, depth: number, budget: Budget) {
  if (kind === NodeKind.Array) {
    const elements = container as unknown[];
    const { length } = elements;
    budget.spend(length, depth);
    const results = new Array<unknown>(length);
    for (let index = 0; index < length; index++) {
      const value = elements[index];
      const childKind = kindOf(value);
      results[index] =
        childKind === NodeKind.Leaf ? fn(value) : mapOne(fn, value, childKind, depth + 1, budget);
    }
    return results;
  }
  const branch = open(container, kind);
  const { children } = branch;
  budget.spend(children.length, depth);
  const order = leafOrder(branch);
  for (let index = 0; index < children.length; index++) {
    const position = order === null ? index : order[index]!;
    const value = children[position];
    const childKind = kindOf(value);
    children[position] =
      childKind === NodeKind.Leaf ? fn(value) : mapOne(fn, value, childKind, depth + 1, budget);
  }
  return rebuild(branch, children);
}

/** A trailing `{ isLeaf }` is options, unless it could be a tree that matches the first. */
function takeLeafTest(tree: unknown, rest: unknown[]): LeafTest | undefined {
  const last = rest.at(-1) as LeafOptions | undefined;
  const isOptions =
    kindOf(last) === NodeKind.Object &&
    typeof last!.isLeaf === 'function' &&
    !Object.hasOwn(Object(tree), 'isLeaf');
  return isOptions ? leafTest(rest.pop() as LeafOptions) : undefined;
}

/** Every tree is checked before the function is first called. */
function columnsOf(tree: unknown, rest: unknown[]): [unknown[][], Structure] {
  const isLeaf = takeLeafTest(tree, rest);
  const [first, structure] = flattenNamed(tree, 'tree', isLeaf);
  const others = rest.map((other, index) =>
    leavesAt(structure, other, {
      isPrefix: isLeaf !== undefined,
      root: 'tree',
      remedy:
        `Tree ${index + 2} must have the containers and keys of the first. ` +
        'To map over whole subtrees, use nest.mapUpTo.',
    }),
  );
  return [[first, ...others], structure];
}

function mapColumns(fn: Mapper, columns: unknown[][], structure: Structure): unknown {
  const [first, second] = columns;
  const results = new Array<unknown>(structure.leafCount);
  for (let leaf = 0; leaf < results.length; leaf++) {
    results[leaf] =
      columns.length === 2
        ? fn(first![leaf], second![leaf])
        : fn(...columns.map((column) => column[leaf]));
  }
  return assemble(structure, results);
}

/**
 * A tree like the first, of `fn`'s results for the leaves that the trees have at each path. `fn` is
 * called in the order of `flatten`. A last argument `{ isLeaf }` decides the first tree's leaves.
 */
export function map(fn: AnyMapper, tree: unknown, ...rest: [...unknown[], LeafOptions]): unknown;
export function map<Tree, Rest extends unknown[], Result>(
  fn: (leaf: LeafOf<Tree>, ...others: LeavesOf<Rest>) => Result,
  tree: Tree,
  ...rest: Rest
): MapLeaves<Tree, Result>;
export function map(fn: AnyMapper, tree: unknown, ...rest: unknown[]): unknown {
  requireFunction(fn, 'map');
  if (rest.length > 0) return mapColumns(fn, ...columnsOf(tree, rest));
  const kind = kindOf(tree);
  return kind === NodeKind.Leaf ? fn(tree) : mapOne(fn, tree, kind, 0, new Budget(tree, 'tree'));
}

/** `map`, with each leaf's path, a list of keys, as `fn`'s first argument. */
export function mapWithPath<Tree, Rest extends unknown[], Result>(
  fn: (path: Path, leaf: LeafOf<Tree>, ...others: LeavesOf<Rest>) => Result,
  tree: Tree,
  ...rest: Rest
): MapLeaves<Tree, Result>;
export function mapWithPath(
  fn: AnyMapper,
  tree: unknown,
  ...rest: [...unknown[], LeafOptions]
): unknown;
export function mapWithPath(fn: AnyMapper, tree: unknown, ...rest: unknown[]): unknown {
  requireFunction(fn, 'mapWithPath');
  const [columns, structure] = columnsOf(tree, rest);
  return mapColumns(fn, [pathsOf(structure), ...columns], structure);
}

/** A tree like `prefix`, of `fn`'s results for the subtrees that the trees have at its leaves. */
export function mapUpTo<Prefix, Result>(
  prefix: Prefix | Structure<Prefix>,
  fn: (...subtrees: never[]) => Result,
  ...trees: unknown[]
): MapLeaves<Prefix, Result> {
  requireFunction(fn, 'mapUpTo');
  const structure = asStructure(prefix);
  const columns = trees.map((tree) => leavesAt(structure, tree, prefixMatching));
  return mapColumns(fn, columns, structure) as MapLeaves<Prefix, Result>;
}

/** Folds the leaves in order. Without an initial value, the first leaf is one. */
export function reduce<Tree>(
  fn: (total: LeafOf<Tree>, leaf: LeafOf<Tree>) => LeafOf<Tree>,
  tree: Tree,
): LeafOf<Tree>;
export function reduce<Tree, Total>(
  fn: (total: Total, leaf: LeafOf<Tree>) => Total,
  tree: Tree,
  initial: Total,
): Total;
export function reduce<Total>(
  fn: (total: Total, leaf: never) => Total,
  tree: unknown,
  initial: Total,
  options: LeafOptions,
): Total;
export function reduce(fn: AnyMapper, tree: unknown, ...rest: unknown[]): unknown {
  requireFunction(fn, 'reduce');
  const values = [...rest.slice(0, 1), ...flatten(tree, rest[1] as LeafOptions | undefined)[0]];
  if (values.length === 0) {
    throw new ValueError('nest.reduce got a tree without leaves. Pass an initial value.');
  }
  return values.reduce((total, leaf) => fn(total, leaf));
}
