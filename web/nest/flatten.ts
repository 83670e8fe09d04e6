// Trees to lists of leaves, and back.
import { ValueError } from '../errors.js';
import type { LeafTest } from './limits.js';
import { keyAt } from './node.js';
import { keyText } from './order.js';
import { spellGiven } from './spelling.js';
import { assemble, flattenNamed, forEachLeaf, leavesAt, Structure } from './structure.js';
import type { LeafOf, LeafOptions, MapLeaves, Path } from './types.js';

export function leafTest(options: LeafOptions | undefined): LeafTest | undefined {
  if (typeof options === 'function') return options;
  return options?.isLeaf;
}

/** The leaves, depth first with keys sorted as strings, and the structure around them. */
export function flatten<Tree>(tree: Tree): [leaves: LeafOf<Tree>[], structure: Structure<Tree>];
export function flatten(tree: unknown, options?: LeafOptions): [unknown[], Structure];
export function flatten(tree: unknown, options?: LeafOptions): [unknown[], Structure] {
  return flattenNamed(tree, 'tree', leafTest(options));
}

/** The first result of `flatten`. */
export function leaves<Tree>(tree: Tree): LeafOf<Tree>[];
export function leaves(tree: unknown, options?: LeafOptions): unknown[];
export function leaves(tree: unknown, options?: LeafOptions): unknown[] {
  return flatten(tree, options)[0];
}

/** The second result of `flatten`. */
export function structure<Tree>(tree: Tree): Structure<Tree>;
export function structure(tree: unknown, options?: LeafOptions): Structure;
export function structure(tree: unknown, options?: LeafOptions): Structure {
  return flatten(tree, options)[1];
}

/** For arguments that may be a structure or a tree that has it. */
export function asStructure(template: unknown, options?: LeafOptions): Structure {
  return template instanceof Structure ? template : structure(template, options);
}

/** The inverse of `flatten`. Keys come in the order that the flattened tree had. */
export function unflatten<Tree, Leaf>(
  structure: Structure<Tree>,
  leaves: Iterable<Leaf>,
): MapLeaves<Tree, Leaf> {
  if (!(structure instanceof Structure) || typeof leaves?.[Symbol.iterator] !== 'function') {
    throw new ValueError(
      'nest.unflatten takes a structure from nest.flatten, then a list of leaves. ' +
        'To use a tree as the template, call nest.packAs(tree, leaves).',
    );
  }
  return assemble(structure, Array.isArray(leaves) ? leaves : [...leaves]) as MapLeaves<Tree, Leaf>;
}

/** A tree like `template`, with the given leaves. */
export function packAs<Tree, Leaf>(template: Tree, leaves: Iterable<Leaf>): MapLeaves<Tree, Leaf>;
export function packAs(template: unknown, leaves: Iterable<unknown>, options: LeafOptions): unknown;
export function packAs(template: unknown, leaves: Iterable<unknown>, options?: LeafOptions) {
  return unflatten(asStructure(template, options), leaves);
}

export function pathsOf(structure: Structure): Path[] {
  const paths: Path[] = [];
  forEachLeaf(structure, (steps) => paths.push(steps.map((step) => keyAt(step[0], step[1]))));
  return paths;
}

/** A `[path, leaf]` for each leaf, where a path is a list of keys. */
export function flattenWithPaths<Tree>(tree: Tree): [path: Path, leaf: LeafOf<Tree>][];
export function flattenWithPaths(tree: unknown, options?: LeafOptions): [Path, unknown][];
export function flattenWithPaths(tree: unknown, options?: LeafOptions): [Path, unknown][] {
  const [found, around] = flatten(tree, options);
  return pathsOf(around).map((path, index) => [path, found[index]]);
}

/** A `[path, leaf]` for each leaf, where a path is text such as `layers/0/w`. */
export function flattenWithJoinedPaths<Tree>(
  tree: Tree,
  separator?: string,
): [path: string, leaf: LeafOf<Tree>][];
export function flattenWithJoinedPaths(
  tree: unknown,
  separator: string | undefined,
  options: LeafOptions,
): [string, unknown][];
export function flattenWithJoinedPaths(tree: unknown, separator = '/', options?: LeafOptions) {
  if (typeof separator !== 'string') {
    throw new ValueError(`separator: expected a string, but got ${spellGiven(separator)}.`);
  }
  return flattenWithPaths(tree, options).map(([path, leaf]) => [
    path.map(keyText).join(separator),
    leaf,
  ]);
}

export const prefixMatching = {
  isPrefix: true,
  root: 'tree',
  remedy: "The tree must have the prefix's containers; it may go on below the prefix's leaves.",
};

/** The subtrees that `tree` has where `prefix`, a tree or a structure, has leaves. */
export function flattenUpTo(prefix: unknown, tree: unknown, options?: LeafOptions): unknown[] {
  return leavesAt(asStructure(prefix, options), tree, prefixMatching);
}
