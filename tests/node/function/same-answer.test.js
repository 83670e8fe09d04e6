// Functions that a trace could get silently wrong: each gives the plain answer or a clear error.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.tensor([1, 2, 3]);
const shapeOrError = (run) => {
  try {
    return run().shape;
  } catch (error) {
    return error.name;
  }
};

test('a -1 beside a size of 0 means the same eagerly, jitted and differentiated', () => {
  const cases = [
    [(t) => [t.dim(0), -1], [0, 3], [0, 3]],
    [(t) => [-1, t.dim(1)], [3, 0], [3, 0]],
    [() => [0, -1], [0, 3], [0, 3]],
    [(t) => [t.dim(0).mul(2), -1], [0, 2], [0, 2]],
    [(t) => [t.dim(1), -1], [2, 0], 'ShapeError'],
  ];
  for (const [shapeFor, given, expected] of cases) {
    const reshape = (t) => t.reshape(shapeFor(t));
    const jitted = ['auto', 'batch'].map((dynamic) => tj.jit(reshape, { dynamic }));
    const forward = (t) => tj.jvp(reshape, [t], [t])[1];
    for (const f of [reshape, ...jitted, forward]) {
      for (const size of [2, 4]) shapeOrError(() => f(tj.ones([size, size + 2])));
      assert.deepEqual(
        shapeOrError(() => f(tj.ones(given))),
        expected,
      );
    }
  }
});

test('a caught shape error is an assumption like any other', () => {
  const f = tj.jit((a, b) => shapeOrError(() => a.add(b)));
  const results = [3, 5, 4, 1, 6].map((size) => f(tj.ones([4]), tj.ones([size])));
  assert.deepEqual(results, ['ShapeError', 'ShapeError', [4], [4], 'ShapeError']);
});

test('a trace from specs that caught the error of reading a size serves no call', () => {
  const f = tj.jit((t) => shapeOrError(() => tj.ones([t.shape[0]])));
  f.concrete(tj.spec([null]));
  assert.deepEqual(f(x), [3]);
});

test('a real factor of a complex state stays real in a staged loop', () => {
  const double = (z) => tj.forLoop(tj.builtins.range(2), (each) => each.mul(2), z);
  for (const f of [double, tj.jit(double)]) {
    assert.deepEqual([...f(tj.complex([Infinity, 1], [0, -0])).data()], [Infinity, 0, 4, -0]);
  }
});

test('a whole number that an integer operand cannot hold is refused beside a float too', () => {
  const clip = (counts) => tj.clip(counts, 1e10, x);
  for (const f of [clip, tj.jit(clip)]) assert.throws(() => f(tj.arange(3)), /cannot hold/);
});

test('a Variable that is made on the first call and kept is refused', () => {
  let total;
  const accumulate = tj.jit((t) => {
    total ??= tj.variable(tj.zerosLike(t));
    total.assign(total.value.add(t));
    return total.value;
  });
  assert.throws(() => accumulate(x), { name: 'TraceError', message: /make Variables outside/ });
  assert.equal(accumulate.stats().size, 0);
});

test('keys that a structure cannot carry are refused by path', () => {
  const strays = [
    { [Symbol('rate')]: 5 },
    Object.assign([x], { rate: 5 }),
    Object.assign(new Map(), { rate: 5 }),
  ];
  for (const stray of strays) {
    const name = 'StructureError';
    assert.throws(() => tj.jit(() => x)(x, { deep: [[1], stray] }), {
      name,
      path: 'args[1].deep[1]',
    });
    assert.throws(() => tj.jit(() => ({ stray }))(), { name, path: 'result.stray' });
  }
});

test('a typed array cannot be written to or walked in a trace', () => {
  const habits = [(a) => (a[0] = 1), (a) => a.fill(1), (a) => a.map(Math.exp), (a) => [...a]];
  for (const habit of habits) {
    assert.throws(() => tj.jit(habit)(new Float32Array(2)), {
      name: 'TraceError',
      message: /typed array reaches/,
    });
  }
});

test('a reason says so when the new trace is tied to its size', () => {
  const reasonOf = (body) => {
    const f = tj.jit(body);
    for (const size of [3, 1]) f(tj.ones([size]), tj.ones([size]));
    return f.explain();
  };
  const read = reasonOf((a, b) => a.add(b).div(b.shape[0]));
  assert.match(read, /#2 args\[0\]: axis 0 changed from 3 to 1, and the size is read as a number/);
  assert.match(read, /Use x\.dim\(0\)/);
  assert.doesNotMatch(read, /any size/);
  assert.match(
    reasonOf((a) => a.add(x)),
    /args\[0\]: axis 0 changed from 3 to 1, and add assumes n0 == 1/,
  );
});

test('a key that a copy would lose is refused on a warm call too', () => {
  const rate = Symbol('rate');
  const scale = tj.jit((x, settings) => x.mul(settings[rate] ?? settings.rate ?? 1));
  const x = tj.scalar(1);
  for (const [plain, extra] of [
    [{}, { [rate]: 5 }],
    [[1], { rate: 5 }],
    [new Map(), { [rate]: 5 }],
  ]) {
    assert.equal(scale(x, plain).item(), 1);
    assert.throws(() => scale(x, Object.assign(plain, extra)), { path: 'args[1]' });
  }
});
