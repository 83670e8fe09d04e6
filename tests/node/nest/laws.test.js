import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nest } from 'treejit';
import { corpus, leafAt, naiveLeaves, reversed } from './corpus.js';

function law(name, check) {
  test(name, () => corpus.forEach(check));
}

/** `deepEqual`, and the same key order. */
function assertSameTree(actual, expected) {
  assert.deepEqual(actual, expected);
  assert.deepEqual(naiveLeaves(actual), naiveLeaves(expected));
}

law('unflatten and packAs undo flatten', (tree) => {
  const [leaves, structure] = nest.flatten(tree);
  assert.equal(structure.leafCount, naiveLeaves(tree).length);
  assertSameTree(nest.unflatten(structure, leaves), tree);
  assertSameTree(nest.packAs(tree, leaves.values()), tree);
});

law('insertion order changes neither the leaves nor the structure', (tree) => {
  assert.deepEqual(nest.leaves(reversed(tree)), nest.leaves(tree));
  assert.ok(nest.structure(tree).equals(nest.structure(reversed(tree))));
  nest.assertSameStructure(tree, reversed(tree));
});

law('map keeps the tree and visits in the order of flatten', (tree) => {
  const seen = [];
  const visit = (leaf) => (seen.push(leaf), leaf);
  assertSameTree(nest.map(visit, tree), tree);
  assert.deepEqual(seen, nest.leaves(tree));
  assert.deepEqual(
    nest.reduce((all, leaf) => [...all, leaf], tree, []),
    seen,
  );
});

law('several trees pair by key and keep the order of the first', (tree) => {
  assertSameTree(
    nest.map((_, other) => other, tree, reversed(tree)),
    tree,
  );
  assertSameTree(
    nest.map((_a, _b, third) => third, tree, tree, reversed(tree)),
    tree,
  );
});

law('paths lead to their leaves', (tree) => {
  for (const [path, leaf] of nest.flattenWithPaths(tree)) assert.equal(leafAt(tree, path), leaf);
  assertSameTree(
    nest.mapWithPath((path) => leafAt(tree, path), tree),
    tree,
  );
  const structure = nest.structure(tree);
  const spelled = nest.leaves(tree).map((_, leaf) => structure.pathOf(leaf));
  assert.equal(new Set(spelled).size, structure.leafCount);
});

law('a tree is a prefix of itself with subtrees for leaves', (tree) => {
  const deeper = nest.map((leaf) => [leaf, { again: leaf }], reversed(tree));
  assert.deepEqual(
    nest.flattenUpTo(tree, deeper).map(([leaf]) => leaf),
    nest.leaves(tree),
  );
  assertSameTree(
    nest.mapUpTo(tree, ([leaf]) => leaf, deeper),
    tree,
  );
  assertSameTree(
    nest.broadcastPrefix(
      tree,
      nest.map(() => 0, deeper),
    ),
    deeper,
  );
});

law('transposing twice gives the tree back', (tree) => {
  const rows = [tree, tree];
  const columns = nest.transpose(rows);
  assertSameTree(
    columns,
    nest.map((leaf) => [leaf, leaf], tree),
  );
  assertSameTree(nest.transpose(tree, [0, 0], columns), rows);
});

law('merge undoes partition', (tree) => {
  const [even, rest] = nest.partition((leaf) => leaf % 2 === 0, tree);
  assert.ok(nest.leaves(even).every((leaf) => leaf === undefined || leaf % 2 === 0));
  assertSameTree(nest.merge(even, rest), tree);
});

law('the core finds a difference exactly where the fast path refuses', (tree, index) => {
  for (const other of corpus.slice(index, index + 12)) {
    const differences = nest.diff(tree, other);
    assert.equal(differences.length === 0, nest.structure(tree).equals(nest.structure(other)));
    const pair = () => nest.map(() => 0, tree, other);
    if (differences.length === 0) pair();
    else assert.throws(pair, { name: 'StructureError', path: differences[0].path });
  }
});
