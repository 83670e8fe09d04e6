import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LimitError, nest } from 'treejit';
import { Layer, Point } from './corpus.js';

const identity = (leaf) => leaf;
const walks = [
  nest.flatten,
  nest.flattenWithPaths,
  (tree) => nest.map(identity, tree),
  (tree) => nest.map(identity, tree, tree),
  (tree) => nest.diff(tree, [0]),
  (tree) => nest.broadcastPrefix(0, tree),
];

function wrapped(times, wrap, inner = 0) {
  let tree = inner;
  for (let level = 0; level < times; level++) tree = wrap(tree);
  return tree;
}

test('a cycle is an error with its path', () => {
  const tree = { model: { layers: [1, new Map()] } };
  tree.model.layers[1].set('owner', tree.model);
  const path = 'tree.model.layers[1].get("owner")';
  for (const walk of [...walks, (other) => nest.map(identity, 0, other)]) {
    assert.throws(() => walk(tree), {
      name: 'StructureError',
      path,
      message: /back to tree.model\./,
    });
  }
  const mapping = {};
  mapping.self = mapping;
  assert.throws(() => nest.mergeDicts(mapping, mapping), { path: 'tree.self' });
  assert.throws(() => String(nest.structure(new Layer(1, 2, mapping))), LimitError);
});

test('containers may nest 1,000 deep and no deeper', () => {
  for (const wrap of [(x) => [x], (x) => ({ x }), (x) => new Point(x, 0)]) {
    for (const walk of walks) {
      walk(wrapped(1000, wrap));
      assert.throws(() => walk(wrapped(1001, wrap)), { name: 'LimitError', message: /1000 deep/ });
    }
    const [deep, other] = [wrapped(1000, wrap), wrapped(999, wrap)];
    assert.equal(nest.diff(deep, other).length, 1);
    assert.ok(nest.structure(deep).equals(nest.structure(nest.packAs(deep, nest.leaves(deep)))));
  }
  const shared = wrapped(600, (x) => [x]);
  assert.throws(() => nest.leaves([shared, wrapped(600, (x) => [x], shared)]), LimitError);
});

test('an exponential tree is refused before much of it is visited', () => {
  for (const levels of [30, 200]) {
    const tree = wrapped(levels, (x) => [x, x]);
    for (const walk of walks) assert.throws(() => walk(tree), /16777216 nodes at most/);
    let calls = 0;
    assert.throws(() => nest.map(() => calls++, tree), LimitError);
    assert.ok(calls < 200_000);
  }
});

test('a huge sparse array is refused, and a large tree is not', () => {
  const sparse = Object.assign([], { length: 2 ** 32 - 1 });
  for (const walk of walks) assert.throws(() => walk({ sparse }), { path: 'tree.sparse' });
  const row = Array.from({ length: 300 }, (_, index) => index);
  assert.equal(nest.leaves(Array.from({ length: 1000 }, () => row)).length, 300_000);
});
