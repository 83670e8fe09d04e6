// Moving leaves between trees: broadcasting, transposing, partitioning and merging.
import { ValueError } from '../errors.js';
import { asStructure, flatten, flattenUpTo, pathsOf } from './flatten.js';
import { map } from './map.js';
import { assemble, flattenNamed, leavesAt, Structure, type Fork } from './structure.js';
import type { LeafOf, LeafOptions, MapLeaves, Path } from './types.js';

/** A tree like `tree`, in which each leaf is the leaf of `prefix` above it. */
export function broadcastPrefix<Prefix, Tree>(
  prefix: Prefix,
  tree: Tree,
): MapLeaves<Tree, LeafOf<Prefix>>;
export function broadcastPrefix(prefix: unknown, tree: unknown, options: LeafOptions): unknown;
export function broadcastPrefix(prefix: unknown, tree: unknown, options?: LeafOptions): unknown {
  const [values, outer] = flatten(prefix, options);
  const [, whole] = flatten(tree);
  const subtrees = flattenUpTo(outer, tree);
  const filled = subtrees.map((subtree, index) => map(() => values[index], subtree));
  // Packing once more gives the result the key order of `tree`.
  const matching = { isPrefix: true, root: 'tree', remedy: '' };
  return assemble(whole, leavesAt(whole, assemble(outer, filled), matching));
}

/** The structure of a tree's outermost container alone. */
function topLevel(tree: unknown): Structure {
  let isRoot = true;
  return flattenNamed(tree, 'tree', () => !isRoot || (isRoot = false))[1];
}

type Transposed<Tree> = Tree extends readonly (infer Inner)[]
  ? MapLeaves<Inner, LeafOf<Inner>[]>
  : unknown;

/** Moves the outermost container inside: `[{a: 1}, {a: 2}]` becomes `{a: [1, 2]}`. */
export function transpose<Tree>(tree: Tree): Transposed<Tree>;
/** Turns an `outer` of `inner`s into an `inner` of `outer`s. Both are trees or structures. */
export function transpose<Outer, Inner, Tree>(
  outer: Outer | Structure<Outer>,
  inner: Inner | Structure<Inner>,
  tree: Tree,
): MapLeaves<Inner, MapLeaves<Outer, LeafOf<Tree>>>;
export function transpose(...args: unknown[]): unknown {
  const isInferred = args.length === 1;
  if (!isInferred && args.length !== 3) {
    throw new ValueError('nest.transpose takes (tree) or (outer, inner, tree).');
  }
  const tree = args.at(-1);
  const outer = isInferred ? topLevel(tree) : asStructure(args[0]);
  const subtrees = flattenUpTo(outer, tree);
  if (isInferred && subtrees.length === 0) {
    throw new ValueError(
      'nest.transpose cannot tell the inner structure of an empty container. ' +
        'Call nest.transpose(outer, inner, tree).',
    );
  }
  const inner = asStructure(isInferred ? subtrees[0] : args[1]);
  // Matching the whole tree at once gives a mismatch its full path.
  const graft = (fork: Fork | null): Fork | null =>
    fork === null ? inner.skeleton : { ...fork, children: fork.children.map(graft) };
  const whole = new Structure(graft(outer.skeleton), outer.leafCount * inner.leafCount);
  const remedy = 'Every subtree must have the same inner structure.';
  const cells = leavesAt(whole, tree, { isPrefix: !isInferred, root: 'tree', remedy });
  const columns = Array.from({ length: inner.leafCount }, (_, column) =>
    assemble(
      outer,
      subtrees.map((_subtree, row) => cells[row * inner.leafCount + column]),
    ),
  );
  return assemble(inner, columns);
}

type WithHoles<Tree> = MapLeaves<Tree, LeafOf<Tree> | undefined>;

/** The leaves that pass the test, and the rest: two trees with `undefined` for the other's leaves. */
export function partition<Tree>(
  test: (leaf: LeafOf<Tree>, path: Path) => unknown,
  tree: Tree,
  options?: LeafOptions,
): [selected: WithHoles<Tree>, rest: WithHoles<Tree>] {
  if (typeof test !== 'function') throw new ValueError('nest.partition takes a test, then a tree.');
  const [values, structure] = flatten(tree, options);
  const passes = pathsOf(structure).map((path, leaf) => !!test(values[leaf] as LeafOf<Tree>, path));
  const side = (wanted: boolean) => {
    const kept = values.map((value, leaf) => (passes[leaf] === wanted ? value : undefined));
    return assemble(structure, kept) as WithHoles<Tree>;
  };
  return [side(true), side(false)];
}

/** The inverse of `partition`: at each path, the leaf of the one tree that has no `undefined`. */
export function merge<Tree>(
  a: Tree,
  b: unknown,
  options?: LeafOptions,
): MapLeaves<Tree, Exclude<LeafOf<Tree>, undefined>>;
export function merge(a: unknown, b: unknown, options?: LeafOptions): unknown {
  const [values, structure] = flatten(a, options);
  const remedy = 'nest.merge takes two trees with the same structure, as nest.partition gives.';
  const others = leavesAt(structure, b, { isPrefix: !!options, root: 'tree', remedy });
  const merged = values.map((value, leaf) => {
    if (value === undefined) return others[leaf];
    if (others[leaf] === undefined) return value;
    throw ValueError.at(
      structure.pathOf(leaf),
      'both trees have a value. Leave one of them undefined.',
    );
  });
  return assemble(structure, merged);
}
