import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { nest, StructureError, TreejitError, ValueError } from 'treejit';
import { bare, Layer, Point } from './corpus.js';

const subtract = (x, y) => x - y;

test('trees pair by key', () => {
  assert.deepEqual(nest.map(subtract, { w: 1, b: 10 }, { b: 10, w: 1 }), { w: 0, b: 0 });
  assert.deepEqual(nest.map(subtract, { w: 3 }, bare({ w: 1 })), { w: 2 });
});

test('keys sort as strings, by UTF-16 code unit', () => {
  assert.deepEqual(nest.leaves({ 9: 'nine', 10: 'ten', b: 2, a: 1 }), ['ten', 'nine', 1, 2]);
  assert.deepEqual(nest.leaves({ '\uffff': 2, '😀': 1 }), [1, 2]);
  assert.deepEqual(
    nest.leaves(
      new Map([
        [9, 'nine'],
        ['a', 'a'],
        [10, 'ten'],
      ]),
    ),
    ['ten', 'nine', 'a'],
  );
});

test('a mismatch gives the path, both sides and a remedy, before any call', () => {
  const first = { a: 0, layers: [{ w: 1 }, { w: 2 }] };
  assert.throws(
    () => nest.map(assert.fail, first, { a: 0, layers: [{ w: 1 }, { w: [2, 3] }] }),
    (error) => {
      assert.ok(error instanceof StructureError && error instanceof TreejitError);
      assert.equal(error.path, 'tree.layers[1].w');
      assert.match(
        error.message,
        /^tree.layers\[1\].w: expected a leaf, but got an array of length 2/,
      );
      return /mapUpTo/.test(error.message);
    },
  );
  assert.throws(
    () => nest.map(subtract, { a: 1, b: 2 }, [5]),
    /keys \{a, b\}, but got an array of length 1/,
  );
  assert.throws(() => nest.map(subtract, { a: undefined }, { b: undefined }), { path: 'tree.a' });
  assert.throws(() => nest.map(subtract, { toString: 1 }, { b: 1 }), { path: 'tree.toString' });
  assert.throws(() => nest.map({ a: 1 }, subtract), ValueError);
});

test('unflatten counts its leaves', () => {
  const structure = nest.structure([0, { a: 0 }, 0]);
  assert.throws(
    () => nest.unflatten(structure, [1, 2]),
    /\[\*, \{a: \*\}, \*\] has 3 leaves, but got 2/,
  );
  assert.throws(() => nest.unflatten(structure, [1, 2, 3, 4]), /has 3 leaves, but got 4/);
  assert.throws(() => nest.unflatten([1, 2, 3], structure), ValueError);
});

test('__proto__ is an ordinary key', () => {
  const tree = JSON.parse('{"__proto__": {"polluted": 1}}');
  for (const result of [nest.map((x) => x + 1, tree), nest.packAs(tree, [2])]) {
    assert.equal(Object.getPrototypeOf(result), Object.prototype);
    assert.equal(JSON.stringify(result), '{"__proto__":{"polluted":2}}');
  }
});

test('paths are spelled as JavaScript', () => {
  const pathIn = (tree) => nest.structure(tree).pathOf(0, 'x');
  assert.equal(pathIn({ 'a"\n\0': [{ 0: 1 }] }), 'x["a\\"\\n\\u0000"][0]["0"]');
  assert.equal(pathIn({ '\ud800': { é: 1 } }), 'x["\\ud800"]["é"]');
  assert.equal(pathIn(new Map([['k', new Map([[2n, 1]])]])), 'x.get("k").get(2n)');
  assert.equal(pathIn(new Layer(0, new Point(1, 2))), 'x.b[0]');
  assert.equal(nest.diff({ '\ud800': 1 }, { '\ud801': 1 }).length, 2);
});

test('joined paths', () => {
  assert.deepEqual(nest.flattenWithJoinedPaths({ c: [42], d: 43 }), [
    ['c/0', 42],
    ['d', 43],
  ]);
  assert.deepEqual(nest.flattenWithJoinedPaths({ c: [42] }, '.'), [['c.0', 42]]);
  assert.deepEqual(nest.flattenWithJoinedPaths([]), []);
  assert.deepEqual(nest.flattenWithJoinedPaths(7), [['', 7]]);
});

test('diff lists every difference', () => {
  const found = nest.diff(
    { a: [1, 2], b: 1, p: new Point(1, 2) },
    { a: [[1]], c: 1, p: new Point(1, 2, 'ft') },
  );
  assert.deepEqual(
    found.map(({ kind, path }) => `${kind} ${path}`),
    ['missing tree.b', 'extra tree.c', 'length tree.a', 'container tree.a[0]', 'staticData tree.p'],
  );
  assert.equal(found[4].actual, 'Point with static data "ft"');
});

test('static data is compared by content, and classes by identity', () => {
  nest.assertSameStructure(new Layer(1, 2, { size: [3] }), new Layer(1, 2, { size: [3] }));
  assert.equal(nest.diff(new Layer(1, 2, [0]), new Layer(1, 2, [-0])).length, 1);
  assert.equal(nest.diff(new Layer(1, 2, () => 1), new Layer(1, 2, () => 1)).length, 1);
  const [first, second] = [0, 1].map(() => {
    class Twin {
      value = 1;
    }
    nest.register(Twin, { flatten: ({ value }) => [[value]], unflatten: () => new Twin() });
    return new Twin();
  });
  assert.throws(
    () => nest.assertSameStructure(first, second),
    /Twin, but got an instance of Twin#2/,
  );
});

test('register refuses what it cannot use', () => {
  const handlers = { flatten: () => [1, 2], unflatten: () => null };
  assert.throws(() => nest.register(Point, handlers), /container already/);
  assert.throws(() => nest.register(Array, handlers), /container already/);
  class Broken {
    value = 1;
  }
  assert.throws(() => nest.register(Broken, {}), ValueError);
  nest.register(Broken, handlers);
  assert.throws(() => nest.leaves(new Broken()), /must give \[children, staticData\]/);
});

test('subclasses are leaves, and containers of another realm are containers', () => {
  class Row extends Array {}
  class Point3 extends Point {}
  assert.equal(nest.leaves([Row.of(1, 2), new Point3(1, 2), Object.create({ a: 1 })]).length, 3);
  const foreign = runInNewContext('({ a: [1, new Map([[0, 2]])], b: new Date(3) })');
  assert.deepEqual(nest.map(Number, foreign), { a: [1, new Map([[0, 2]])], b: 3 });
  assert.deepEqual(nest.leaves(foreign).map(Number), [1, 2, 3]);
});

test('isLeaf stops the descent', () => {
  const options = { isLeaf: Array.isArray };
  assert.deepEqual(nest.leaves({ a: [1, 2], b: 3 }, options), [[1, 2], 3]);
  assert.deepEqual(
    nest.map((shape) => shape.length, { a: [4, 5] }, options),
    { a: 2 },
  );
  assert.deepEqual(
    nest.map((x, y) => x.concat(y), { a: [1] }, { a: [2, 3] }, options),
    { a: [1, 2, 3] },
  );
  assert.deepEqual(
    nest.map((x, y) => y([x]), { isLeaf: 1 }, options),
    { isLeaf: true },
  );
});

test('callbacks may use nest, and throw', () => {
  const inner = (x) => nest.leaves(nest.map((y) => x * y, { b: 2, a: 1 })).join();
  assert.deepEqual(nest.map(inner, { q: 3, p: [4] }), { q: '3,6', p: ['4,8'] });
  assert.throws(() => nest.map(() => assert.fail('mine'), [1]), /mine/);
});

test('transpose and merge name the place of a fault', () => {
  assert.deepEqual(nest.transpose({ x: [1, 2], y: [3, 4] }), [
    { x: 1, y: 3 },
    { x: 2, y: 4 },
  ]);
  assert.throws(() => nest.transpose([{ a: 1 }, { b: 2 }]), { path: 'tree[1].a' });
  assert.throws(() => nest.transpose([]), /outer, inner, tree/);
  assert.throws(() => nest.merge({ a: [1] }, { a: [2] }), { path: 'tree.a[0]' });
});

test('mergeDicts joins mappings, and refuses what splitStatic cannot have made', () => {
  assert.deepEqual(nest.mergeDicts({ n: { a: [1] }, e: {} }, { n: { b: 2 }, e: {} }), {
    n: { a: [1], b: 2 },
    e: {},
  });
  assert.throws(() => nest.mergeDicts({ a: {} }, { b: {} }), {
    name: 'ValueError',
    path: 'tree.a',
  });
  assert.throws(() => nest.mergeDicts({}, { b: {} }), { name: 'ValueError', path: 'tree.b' });
  assert.throws(() => nest.mergeDicts({ n: { a: null } }, { n: { a: null } }), {
    path: 'tree.n.a',
  });
  assert.throws(() => nest.mergeDicts({}, []), /but got an array/);
});
