// Symbolic sizes and their guards.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const counting = (rows, columns) =>
  tj
    .arange(rows * columns)
    .astype('float32')
    .reshape([rows, columns]);

function predict(params, x) {
  return params.layers.reduce((h, { w, b }) => h.matmul(w).add(b).tanh(), x);
}
const params = { layers: [{ w: tj.ones([4, 8]), b: tj.zeros([8]) }] };

test('the second size relaxes the axis, and explain says so', () => {
  const f = tj.jit(predict);
  for (const n of [32, 7, 100, 64]) assert.deepEqual(f(params, tj.ones([n, 4])).shape, [n, 8]);
  assert.equal(
    f.explain(),
    'predict: 4 calls, 2 traces\n  #1 first call\n' +
      '  #2 args[1]: axis 0 changed from 32 to 7; it now takes any size',
  );
  assert.deepEqual(f.stats(), { calls: 4, hits: 2, traces: 2, compiles: 2, evictions: 0, size: 2 });
});

test('200 batch sizes make one trace with batch, and at most three by default', () => {
  for (const [dynamic, most] of [
    ['batch', 1],
    ['auto', 3],
  ]) {
    for (const start of [0, 1, 32]) {
      const f = tj.jit((p, x) => tj.nn.softmax(predict(p, x)).mean(0), { dynamic });
      for (let index = 0; index < 200; index++) {
        const n = index === 0 ? start : index;
        assert.equal(
          f(params, tj.ones([n, 4]))
            .get(0)
            .item(),
          n === 0 ? NaN : 0.125,
        );
      }
      const { traces, compiles } = f.stats();
      assert.ok(traces <= most && compiles <= most, f.explain());
    }
  }
});

test('sizes 1, 4, 9 and 0 are right in every mode', (t) => {
  t.mock.method(console, 'warn', () => {});
  const bodies = [
    (x) => x.mean(0),
    (x) => x.reshape([x.shape[0] * x.shape[1]]),
    (x) => x.reshape([x.dim(0).mul(x.dim(1))]).div(x.size),
    (x) => x.take(tj.tensor([2, 0], { dtype: 'int32' }), 1).sum(),
    (x) => tj.zeros(x.shape).add(x.dim(0)),
    (x) => (x.shape[0] > 3 ? x : x.neg()),
  ];
  for (const options of [{}, { dynamic: 'batch' }, { dynamic: 'never' }, { compile: false }]) {
    for (const body of bodies) {
      const f = tj.jit(body, options);
      for (const n of [1, 4, 9, 0, 4, 1]) {
        assert.deepEqual(f(counting(n, 3)).toArray(), body(counting(n, 3)).toArray());
      }
    }
  }
});

test('sizes that were equal, or 1, are guarded', () => {
  const f = tj.jit((x, y) => x.add(y));
  for (const [left, right] of [
    [4, 4],
    [6, 6],
    [6, 1],
    [1, 6],
    [7, 7],
  ]) {
    const sum = f(tj.ones([left]), tj.ones([right]));
    assert.deepEqual(sum.toArray(), new Array(Math.max(left, right)).fill(2));
  }
  assert.throws(() => f(tj.ones([6]), tj.ones([5])), {
    name: 'ShapeError',
    message: /\[6\].*\[5\]/,
  });
});

test('reading a size pins that axis alone, and explain names the line', () => {
  const wide = tj.jit((x) => tj.zeros(x.shape).add(x.shape[1]), { dynamic: 'batch' });
  const tall = tj.jit((x) => x.mul(x.shape[0]), { dynamic: 'batch' });
  for (const n of [2, 3, 5]) {
    assert.equal(
      wide(tj.ones([n, 4]))
        .max()
        .item(),
      4,
    );
    assert.equal(
      tall(tj.ones([n, 4]))
        .max()
        .item(),
      n,
    );
  }
  assert.deepEqual([wide.stats().traces, tall.stats().traces], [1, 3]);
  assert.match(
    tall.explain(),
    /#2 args\[0\]: axis 0 changed from 2 to 3.*sizes\.test\.js:\d+.*\n.*x\.dim\(0\)/,
  );
});

test('a Dim is an argument like a size', () => {
  const f = tj.jit((n) => tj.arange(n).sum());
  for (const n of [3, 4, 5, 100]) assert.equal(f(tj.ones([n]).dim(0)).item(), (n * (n - 1)) / 2);
  assert.equal(f.stats().traces, 2);
});

test('a signature gives one trace, and refuses other calls by path', () => {
  const signature = [{ x: tj.spec(['n', 2]), y: tj.spec(['n']) }];
  const f = tj.jit(({ x, y }) => x.sum(1).mul(y).sum(), { signature });
  const call = (n, m = n) => f({ x: tj.ones([n, 2]), y: tj.ones([m]) });
  for (const n of [1, 5, 0, 8]) assert.equal(call(n).item(), 2 * n);
  assert.equal(f.stats().traces, 1);
  assert.throws(() => call(3, 4), { name: 'ShapeError', path: 'args[0].y' });
  assert.throws(() => f({ x: tj.ones([1, 2]) }), { name: 'StructureError', path: 'args[0].y' });
  assert.throws(() => tj.jit((n) => call(n.shape[0], 9))(tj.ones([2])), { path: 'args[0].y' });
  const anyRank = tj.jit((x) => x.sum(), { signature: [tj.spec(null)] });
  for (const shape of [[], [2], [3], [2, 2]])
    assert.equal(anyRank(tj.ones(shape)).item(), tj.ones(shape).size);
  assert.equal(anyRank.stats().traces, 3);
});

test('concrete traces from specs, and later calls reuse the trace', () => {
  const f = tj.jit((x, scale) => ({ y: x.mul(scale), total: x.sum(0), scale }));
  const g = f.concrete(tj.spec(['rows', null, 3]), 2);
  assert.deepEqual(g.signature, [tj.spec(['rows', null, 3]), 2]);
  assert.deepEqual(g.outputSpecs, {
    y: tj.spec(['rows', null, 3]),
    total: tj.spec([null, 3]),
    scale: 2,
  });
  assert.match(g.graph, /float32\[rows, n1, 3\] = mul/);
  assert.ok(g.kernels.length > 0);
  assert.equal(
    f(tj.ones([7, 1, 3]), 2)
      .total.max()
      .item(),
    7,
  );
  assert.equal(
    g(tj.ones([4, 2, 3]), 2)
      .y.sum()
      .item(),
    48,
  );
  f.concrete(tj.spec(['rows', null, 3]), 2);
  assert.equal(f.stats().traces, 1);
  assert.throws(() => g(tj.ones([4, 2, 4]), 2), { name: 'ShapeError', path: 'args[0]' });
  assert.throws(() => g(tj.ones([4, 2, 3]), 3), { path: 'args[1]' });
  f.clear();
  assert.equal(
    g(tj.ones([1, 1, 3]), 2)
      .y.sum()
      .item(),
    6,
  );
  assert.deepEqual(f.concrete(tj.ones([5]), 1).signature, [tj.spec([5]), 1]);
  assert.throws(() => tj.jit((x) => x.mul(x.size)).concrete(tj.spec([null])), /x\.dim/);
  assert.throws(() => f(tj.spec([1]), 2), /concrete/);
});
