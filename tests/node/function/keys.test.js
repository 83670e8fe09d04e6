// What tells one call from another.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const [x, y] = [tj.tensor([1, 2]), tj.tensor([10, 20])];
const plain = (tree) =>
  tj.nest.map((leaf) => (leaf instanceof tj.Tensor ? [leaf.dtype, leaf.toArray()] : leaf), tree);

/** Makes the calls twice over, compares each with the plain function, and counts the traces. */
function tracesFor(body, calls, options) {
  const g = tj.jit(body, options);
  for (const args of [...calls, ...calls])
    assert.deepEqual(plain(g(...args)), plain(body(...args)));
  return g.stats().traces;
}

test('keys, nesting, container kinds and key order', () => {
  const echo = (...args) => args;
  const bare = Object.assign(Object.create(null), { a: x, b: y });
  const trees = [
    { a: x, b: y },
    { b: x, c: y },
    bare,
    new Map(Object.entries(bare)),
    [x, y],
    [[x], y],
    [],
    {},
  ];
  assert.equal(tracesFor(echo, [...trees.slice(0, 5).map((tree) => [tree]), [[x], y]]), 6);
  assert.equal(tracesFor(echo, [...trees.slice(5).map((tree) => [tree]), [], [undefined]]), 5);
  assert.equal(tracesFor(echo, [[new Map([[1, x]])], [new Map([['1', x]])]]), 2);
  const joined = (tree) => tj.concat(Object.values(tree));
  assert.equal(tracesFor(joined, [[{ a: x, b: y }], [{ b: y, a: x }]]), 2);
  assert.equal(
    tracesFor(echo, [[JSON.parse('{"__proto__": 1}')], [{ a: x, b: x }], [{ a: x, b: y }]]),
    2,
  );
});

test('static values', () => {
  const echo = (t, value) => [t.add(1), value];
  const groups = [
    [2, 3, 0, -0, NaN, Infinity, -Infinity],
    ['1', 1, 1n, true, 'true', null, undefined],
    [tj.sin, tj.cos, Symbol('a'), Symbol('a'), Symbol.for('a'), '\ud800', '\ud801'],
  ];
  for (const values of groups) {
    assert.equal(
      tracesFor(
        echo,
        values.map((value) => [x, value]),
      ),
      values.length,
    );
  }
  assert.equal(
    tracesFor(
      (t, flag) => (flag ? t : y),
      [
        [x, false],
        [x, true],
      ],
    ),
    2,
  );
  assert.equal(
    tracesFor(
      (t, f) => f(t),
      [
        [x, tj.sin],
        [x, tj.cos],
      ],
    ),
    2,
  );
});

test('an options object that changes between calls', () => {
  const g = tj.jit((t, { scale }) => t.mul(scale));
  const options = { scale: 2 };
  assert.deepEqual(g(x, options).toArray(), [2, 4]);
  options.scale = 3;
  assert.deepEqual(g(x, options).toArray(), [3, 6]);
});

test('trailing shape, rank, dtype and the default dtype', () => {
  const calls = [tj.ones([5, 3]), tj.ones([5, 4]), tj.scalar(1), tj.ones([2], 'int32')];
  assert.equal(
    tracesFor(
      (t) => t.add(t),
      calls.map((t) => [t]),
    ),
    4,
  );
  const g = tj.jit(() => tj.ones([]));
  assert.equal(g().dtype, 'float32');
  tj.setDefaultDtype('float64');
  try {
    assert.equal(g().dtype, 'float64');
  } finally {
    tj.setDefaultDtype('float32');
  }
});

test('typed arrays are traced, and reach the function as tensors', () => {
  const g = tj.jit((values) => tj.add(values, 1));
  assert.deepEqual(g(Int32Array.of(1, 2)).data(), Int32Array.of(2, 3));
  assert.deepEqual(g(tj.tensor([5, 6], { dtype: 'int32' })).data(), Int32Array.of(6, 7));
  assert.equal(g.stats().traces, 1);
  assert.throws(() => tj.jit((values) => values.length)(new Float32Array(2)), /x\.dim\(0\)/);
  assert.throws(() => tj.jit((values) => values[1])(new Float32Array(2)), /x\.get\(1\)/);
});

test('classes must be registered or opaque', () => {
  class Layer {
    constructor(w, settings) {
      Object.assign(this, { w, settings });
    }
  }
  const apply = (layer) => layer.w.mul(layer.settings.scale);
  const g = tj.jit(({ layer }) => apply(layer));
  const layer = new Layer(x, { scale: 2 });
  assert.throws(() => g({ layer }), {
    path: 'args[0].layer',
    message: /nest\.register.*tj\.opaque/,
  });
  assert.throws(() => tj.jit(() => [layer])(), { path: 'result[0]' });
  for (let call = 0; call < 2; call++)
    assert.deepEqual(g({ layer: tj.opaque(layer) }).toArray(), [2, 4]);
  assert.equal(g.stats().traces, 1);

  tj.nest.register(Layer, {
    flatten: ({ w, settings }) => [{ w }, settings],
    unflatten: (settings, { w }) => new Layer(w, settings),
  });
  assert.deepEqual(g({ layer: new Layer(y, { scale: 2 }) }).toArray(), [20, 40]);
  assert.deepEqual(g({ layer }).toArray(), [2, 4]);
  layer.settings.scale = 5;
  assert.deepEqual(g({ layer }).toArray(), [5, 10]);
  assert.equal(g.stats().traces, 3);

  const echo = tj.jit((given) => given);
  echo(layer).settings.scale = 6;
  layer.settings.scale = 7;
  const echoed = echo(new Layer(y, { scale: 5 }));
  assert.ok(echoed instanceof Layer);
  assert.deepEqual([echoed.settings, echo.stats().traces], [{ scale: 5 }, 1]);
});

test('an opaque container is never looked into', () => {
  const context = { traces: 0 };
  context.self = context;
  const g = tj.jit((given) => (given.traces++, given));
  for (let call = 0; call < 2; call++) assert.equal(g(tj.opaque(context)), context);
  assert.equal(context.traces, 1);
});

test('cycles are refused by path, even after the same tree without one', () => {
  const g = tj.jit((tree) => tree.w);
  const tree = { w: x, next: {} };
  g(tree);
  tree.next = tree;
  assert.throws(() => g(tree), { name: 'StructureError', path: 'args[0].next' });
});

test('results are fresh on each call', () => {
  const g = tj.jit((t) => ({ list: [1], bytes: Uint8Array.of(1), rows: t.dim(0), twice: [t, t] }));
  const first = g(x);
  first.list.push(2);
  first.bytes[0] = 9;
  first.twice[0].dispose();
  assert.deepEqual(first.twice[1].toArray(), [1, 2]);
  for (const n of [2, 5, 6]) {
    const { list, bytes, rows } = g(tj.ones([n]));
    assert.deepEqual([list, [...bytes], +rows], [[1], [1], n]);
  }
});
