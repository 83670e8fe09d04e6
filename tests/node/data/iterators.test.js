import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { forms, int32, plain, printed } from '../control/support.js';

const { fromIterable, fromSlices } = tj.data;
const { len, next, print, range } = tj.builtins;
const integer = tj.spec([], 'int32');
const total = (source) => tj.forLoop(source, (s, x) => s.add(x.sum()), 0);

test('next gives elements, and then the default or an error', () => {
  const data = fromSlices(BigInt64Array.of(0n, 1n, 2n));
  const f = (it) => [next(it), next(it), next(it), next(it, -3), next(it, -4)];
  for (const form of forms(f)) {
    assert.deepEqual(plain(form(data.iterator())), [0n, 1n, 2n, -3n, -4n]);
    assert.throws(() => form(data.take(2).iterator()), tj.OutOfRangeError);
    assert.equal(form.stats?.().traces ?? 1, 1);
  }
  const captured = data.iterator();
  const step = tj.jit(() => next(captured, 9));
  assert.deepEqual(plain([step(), next(captured), step(), step()]), [0n, 1n, 2n, 9n]);
});

test('a default is checked even if it is never used', () => {
  const data = fromSlices({ a: BigInt64Array.of(1n), b: BigInt64Array.of(2n) });
  const faults = [
    [{ a: 0 }, 'StructureError', /default.b.*must have the structure/s],
    [{ a: { c: 0 }, b: 0 }, 'StructureError', /default.a/],
    [
      { a: tj.scalar(0), b: 0 },
      'DTypeError',
      /default.a: an element has int64.*default has float32/,
    ],
    [{ a: 0, b: 0.5 }, 'DTypeError', /default.b: expected int64/],
    [null, 'ValueError', /null cannot stand in/],
  ];
  for (const form of forms((it, fallback) => next(it, fallback))) {
    for (const [fallback, name, message] of faults) {
      assert.throws(() => form(data.iterator(), fallback), { name, message });
    }
  }
});

test('next takes batches whose last is shorter', () => {
  const data = fromSlices({ x: tj.arange(8), y: tj.ones([8]) }).batch(3);
  const dot = ({ x, y }) => x.mul(y).sum();
  for (const form of forms((it) => [next(it).x, dot(next(it, { x: -1, y: 1 }))])) {
    const it = data.iterator();
    assert.deepEqual(plain([form(it), form(it)]), [
      [[0, 1, 2], 12],
      [[6, 7], -1],
    ]);
  }
  const ragged = fromIterable(
    function* () {
      for (const n of range(30)) yield tj.ones([n]);
    },
    tj.spec([null]),
  ).iterator();
  const step = tj.jit(() => next(ragged).sum());
  assert.deepEqual(
    [...range(30)].map(() => step().item()),
    [...range(30)],
  );
  assert.ok(step.stats().traces <= 3, step.explain());
  assert.throws(step, tj.OutOfRangeError);
});

test('forLoop over batches of any sizes is one staged loop', () => {
  const f = (source, w) =>
    tj.forLoop(
      source,
      (s, { x, y }) => {
        const loss = (w) => x.matmul(w).sub(y).square().mean();
        const weights = tj.arange(x.dim(0)).square().sum();
        return {
          n: s.n.add(len(x)),
          squares: s.squares.add(weights),
          g: s.g.add(tj.grad(loss)(w)),
        };
      },
      { n: 0, squares: 0, g: 0 },
    );
  const w = tj.tensor([1, -1]);
  for (const form of forms(f).slice(1)) {
    for (const [count, size] of [
      [10, 4],
      [8, 4],
      [1, 2],
      [300, 256],
    ]) {
      const data = fromSlices({
        x: tj
          .arange(2 * count)
          .reshape([count, 2])
          .astype('float32'),
        y: tj.ones([count]),
      });
      const [actual, expected] = [form, f].map((g) => plain(g(data.batch(size).iterator(), w)));
      assert.deepEqual([actual.n, actual.squares], [count, expected.squares]);
      actual.g.forEach((g, at) => assert.ok(Math.abs(g - expected.g[at]) <= 1e-5 * Math.abs(g)));
    }
    assert.equal(form.stats().traces, 1);
  }
  const ragged = fromIterable([[[1, 2]], tj.zeros([0, 5]), [[3], [4]]], tj.spec([null, null]));
  const pairs = (data) =>
    tj.forLoop(
      data,
      (s, a) =>
        s.add(
          tj.forLoop(
            data,
            (t, b) =>
              t.add(
                a
                  .reshape([-1])
                  .outer(b.reshape([-1]))
                  .sum(),
              ),
            0,
          ),
        ),
      0,
    );
  for (const form of forms(pairs)) assert.equal(form(ragged).item(), 100);
});

test('a body that cannot take some size says so', () => {
  const data = fromSlices(tj.ones([5])).batch(3);
  const addsThree = tj.jit((d) => tj.forLoop(d, (s, x) => s.add(x), tj.zeros([3])));
  assert.deepEqual(addsThree(data.take(1)).toArray(), [1, 1, 1]);
  assert.throws(() => addsThree(data), { name: 'ShapeError', message: /dropRemainder/ });
  assert.throws(() => tj.jit(() => tj.forLoop(data, (s, x) => s.add(x), 0))(), /leave open/);
  assert.throws(() => tj.jit(() => tj.forLoop(data, (s, x) => s.add(x.shape[0]), 0))(), /x.dim/);
});

test('stopping early consumes nothing more', () => {
  const f = (it, limit) =>
    tj.forLoop(it, (s, x) => s.add(x.sum()), 0, { while: (s) => s.less(limit) });
  for (const form of forms(f)) {
    let pulled = 0;
    const naturals = fromIterable(function* () {
      for (;;) yield ++pulled;
    }, integer);
    const it = naturals.iterator();
    assert.deepEqual([form(it, int32(0)).item(), pulled], [0, 0]);
    assert.deepEqual([form(it, int32(6)).item(), pulled, next(it).item()], [6, 3, 4]);
    assert.deepEqual([form(naturals.batch(2), int32(1)).item(), pulled], [11, 6]);
    assert.equal(form(naturals.take(0), int32(1)).item(), 0);
  }
});

test('a dataset starts again in every call and every epoch, and works under vmap', () => {
  const data = fromSlices(tj.arange(5));
  const epochs = (passed) =>
    tj.forLoop(range(3), (s) => s.add(total(data)).add(total(passed.batch(2))), int32(0));
  for (const form of forms(epochs))
    assert.deepEqual(plain([form(data), form(data.take(2))]), [60, 33]);
  const scaled = tj.vmap((w) => tj.forLoop(data.batch(2), (s, x) => s.add(x.mul(w).sum()), 0));
  for (const form of forms(scaled)) assert.deepEqual(form(tj.tensor([1, 2])).toArray(), [10, 20]);
  assert.throws(
    tj.jit(() => [...data]),
    /Use tj.forLoop/,
  );
});

test('reads and prints keep their order', () => {
  const data = fromIterable(function* () {
    for (const n of range(2)) yield (print('read', n), n);
  }, integer);
  for (const form of forms(() => tj.forLoop(data, (_, x) => print('use', x)))) {
    assert.deepEqual(printed(form), ['read 0', 'use 0', 'read 1', 'use 1']);
  }
});

test("a source's own exception comes out, and leaves the library usable", () => {
  const f = tj.jit(total);
  const run = (thrown) => {
    const data = fromIterable(
      function* () {
        yield [1, 2];
        throw thrown;
      },
      tj.spec([null]),
    );
    assert.throws(
      () => f(data),
      (error) => error === thrown,
    );
  };
  for (const thrown of [new RangeError(), new WebAssembly.RuntimeError(), 'text', undefined])
    run(thrown);
  const { heapBytes } = tj.memory();
  for (let count = 0; count < 3000; count++) run(count);
  assert.equal(tj.memory().heapBytes, heapBytes);
  assert.throws(() => f(fromIterable([[1], [[2]]], tj.spec([null]))), /Element 1 does not fit/);
  assert.equal(f(fromIterable([[1], [2, 3]], tj.spec([null]))).item(), 6);
});

test('a source may do anything in the middle of a call', () => {
  const v = tj.variable(tj.full([1000], 2));
  const constant = tj.full([1000], 3);
  const f = tj.jit((data, x) => {
    const before = x.mul(v);
    return tj
      .forLoop(data, (s, k) => s.add(x.mul(k)), before)
      .add(v)
      .add(constant);
  });
  const x = tj.ones([1000]);
  const data = fromIterable(function* () {
    yield f(fromSlices([5]), x).mean();
    for (const each of [x, constant]) each.dispose();
    v.assign(tj.zeros([1000]));
    f.clear();
    for (let count = 0; count < 40; count++) tj.full([1 << 20], 9);
    for (let count = 0; count < 40; count++) tj.full([1000], 9);
    yield 1;
  }, tj.spec([]));
  assert.deepEqual(new Set(tj.tidy(() => f(data, x)).data()), new Set([2 + 12 + 1 + 2 + 3]));
});

test('data larger than the heap streams through in flat memory', () => {
  const chunk = new Float32Array(1 << 20).fill(1);
  const chunks = fromIterable(
    function* () {
      for (let count = 0; count < 1100; count++) yield chunk;
    },
    tj.spec([null]),
  );
  const { heapBytes } = tj.memory();
  assert.equal(tj.jit(total)(chunks.iterator()).item(), 1100 << 20);
  assert.equal(
    tj
      .jit(total)(chunks.take(100).map((x) => x.add(1)))
      .item(),
    200 << 20,
  );
  assert.ok(tj.memory().heapBytes - heapBytes < 100e6);
});

test('explain speaks of next where its elements cause a trace', () => {
  const it = fromSlices(tj.ones([10]))
    .batch(4)
    .iterator();
  const step = tj.jit(() => next(it, 0).sum());
  for (let call = 0; call < 5; call++) step();
  assert.deepEqual(step.explain().trimEnd().split('\n').slice(2), [
    '  #2 next takes elements whose sizes vary, so calls now look at them first',
    '  #3 a size of the element that next takes changed from 4 to 2; it now takes any size',
    '  #4 an iterator that next reads has ended, or is another one',
  ]);
});

test('the pullback of a vjp uses the elements that next took', () => {
  const data = fromSlices(tj.tensor([2, 3, 5, 7]).reshape([2, 2]));
  const pulled = (it) => {
    const product = (w) => {
      print(w);
      return w.mul(next(it)).mul(next(data.iterator()).sum());
    };
    const [value, pullback] = tj.vjp(product, tj.scalar(10));
    return [value, pullback(tj.ones([2]))[0], pullback(tj.tensor([1, 0]))[0], next(it)];
  };
  for (const form of forms(pulled)) {
    const expected = [[100, 150], 25, 10, [5, 7]];
    const lines = printed(() => assert.deepEqual(plain(form(data.iterator())), expected));
    assert.equal(lines.length, 1);
  }
});
