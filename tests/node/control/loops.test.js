import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { dtypes, float64, forms, int32, plain } from './support.js';

const { len, range } = tj.builtins;

/** Checks every form of `f`, on the arguments and expected results that follow. */
function check(f, ...cases) {
  for (const form of forms(f)) {
    for (const [args, expected] of cases) assert.deepEqual(plain(form(...args)), expected);
  }
}

test('on JavaScript values they just run, in a trace too', () => {
  const f = () => [
    tj.cond(0, assert.fail, () => 'no'),
    tj.whileLoop(
      ({ n }) => n !== 8,
      ({ n }) => ({ n: 2 * n }),
      { n: 1 },
    ),
    tj.scan((total, x) => [total + x, `${total}`], 0, [1, 2, 3]),
    tj.scan((total, x) => [total + x, total], 0, [1, 2, 3], { reverse: true }),
    tj.forLoop(range(1, 5), (product, k) => product * k, 1),
    tj.forLoop(new Set('abc'), (text, letter) => letter + text, ''),
    tj.forLoop(range(1e15), (total, k) => total + k, 0, { while: (total) => total < 10 }),
  ];
  const expected = ['no', { n: 8 }, [6, ['0', '1', '3']], [6, [5, 3, 0]], 24, 'cba', 10];
  for (const form of forms(f)) assert.deepEqual(form(), expected);
});

test('cond pairs nested results by key, and numbers become tensors', () => {
  const f = (x) =>
    tj.cond(
      x.sum().greater(0),
      () => ({ kind: 'sum', parts: [x.mul(2), x.sum()], flag: true }),
      () => ({ flag: false, parts: [x, 7], kind: 'sum' }),
    );
  check(
    f,
    [[tj.tensor([1, 2])], { kind: 'sum', parts: [[2, 4], 3], flag: true }],
    [[tj.tensor([-1, -2, 0])], { kind: 'sum', parts: [[-1, -2, 0], 7], flag: false }],
  );
});

test('whileLoop, with a cond inside, counts Collatz steps', () => {
  const steps = (n) =>
    tj.whileLoop(
      ({ n }) => n.notEqual(1),
      ({ n, count }) => ({
        n: tj.cond(
          n.remainder(2).equal(0),
          () => n.floorDivide(2),
          () => n.mul(3).add(1),
        ),
        count: count.add(1),
      }),
      { n, count: 0 },
    ).count;
  check(steps, [[int32(27)], 111], [[int32(1)], 0]);
  assert.deepEqual(
    tj
      .vmap(steps)(int32([27, 1, 6]))
      .toArray(),
    [111, 0, 8],
  );
});

test('scan takes and gives structures, at any length', () => {
  const f = (xs, reverse) =>
    tj.scan((c, { a, b }) => [c.mul(a).add(b), { c, none: null }], tj.ones([2]), xs, { reverse });
  const xs = {
    a: tj.tensor([2, 3]),
    b: tj.tensor([
      [1, 0],
      [0, 1],
    ]),
  };
  check(
    f,
    [
      [xs, false],
      [
        [9, 7],
        {
          c: [
            [1, 1],
            [3, 2],
          ],
          none: null,
        },
      ],
    ],
    [
      [xs, true],
      [
        [7, 8],
        {
          c: [
            [3, 4],
            [1, 1],
          ],
          none: null,
        },
      ],
    ],
    [
      [{ a: tj.zeros([0]), b: tj.zeros([0, 2]) }, false],
      [[1, 1], { c: [], none: null }],
    ],
  );
  const powers = (x) => tj.scan((c) => [c.mul(2), c], x.sum(), null, { length: x.dim(0) });
  check(powers, [[tj.ones([3])], [24, [3, 6, 12]]], [[tj.ones([1])], [2, [1]]]);
});

test('numbers in a state take the dtype and shape that the body gives them', () => {
  const f = (xs) =>
    tj.scan(
      ({ total, rate, count }, x) => [
        { total: total.add(x), previous: total, rate, count: count.add(1) },
        [total, x.mul(rate)],
      ],
      { total: 0, previous: 0, rate: 0.1, count: 0 },
      xs,
    );
  for (const form of forms(f)) {
    const [state, ys] = form(
      float64([
        [1, 2],
        [3, 4],
        [5, 6],
      ]),
    );
    assert.deepEqual(plain(state), {
      total: [9, 12],
      previous: [4, 6],
      rate: Math.fround(0.1),
      count: 3,
    });
    assert.deepEqual(dtypes([state, ys]), [
      { total: 'float64', previous: 'float64', rate: 'float32', count: 'float32' },
      ['float64', 'float64'],
    ]);
    assert.deepEqual(plain(ys), [
      [
        [0, 0],
        [1, 2],
        [4, 6],
      ],
      [
        [0.1, 0.2],
        [3 * 0.1, 0.4],
        [0.5, 6 * 0.1],
      ],
    ]);
    assert.equal(form(int32([1, 2]))[0].total.dtype, 'int32');
  }
  check(
    () =>
      tj.whileLoop(
        (i) => i.less(10),
        (i) => i.add(3),
        0,
      ),
    [[], 12],
  );
  const positives = (xs) =>
    tj.forLoop(
      xs,
      (s, x) =>
        tj.cond(
          x.sum().greater(0),
          () => s.add(x),
          () => s,
        ),
      0,
    );
  for (const form of forms(positives)) {
    const total = form(
      int32([
        [-1, 0],
        [1, 2],
        [3, 4],
      ]),
    );
    assert.deepEqual([total.dtype, total.toArray()], ['int32', [4, 6]]);
  }
});

test('a 10,000-step loop is compiled once, without unrolling', () => {
  const v = tj.variable(0);
  const loops = [
    (x, step) => tj.forLoop(range(10000), step, x),
    (x, step) => tj.forLoop(range(10000), step, tj.scalar(0)).add(x),
    (x, step) => tj.forLoop(range(10000), (s) => step(tj.add(s, x)), 0),
    (x, step) => tj.forLoop(tj.zeros([10000]), step, 0).add(x),
    (x, step) => tj.scan((s) => [step(s), null], x, null, { length: 10000 })[0],
    (x, step) => tj.whileLoop((s) => tj.less(s, 10000), step, 0).add(x),
    (_, step) => tj.forLoop(range(10000), () => v.assign(step(v.value)), undefined) ?? v.value,
  ];
  for (const loop of loops) {
    let turns = 0;
    const f = tj.jit((x) => loop(x, (s) => (turns++, s.add(1))));
    assert.equal(f(tj.scalar(0)).item(), 10000);
    assert.ok(turns <= 2, `${loop} traced ${turns} turns`);
  }
});

test('forLoop goes through ranges with bounds of every kind', () => {
  const digits = (...bounds) => tj.forLoop(range(...bounds), (s, k) => s.mul(10).add(k), int32(0));
  for (const [bounds, expected] of [
    [[4], 123],
    [[2, 9, 3], 258],
    [[5, 1, -2], 53],
    [[5, 2], 0],
  ]) {
    check(digits, [bounds, expected], [bounds.map((bound) => int32(bound)), expected]);
  }
  const lengths = (x) => [digits(2, x.dim(0)), digits(x.dim(0), 0, -1), digits(len(x))];
  check(lengths, [[tj.ones([4])], [23, 4321, 123]], [[tj.ones([1])], [0, 1, 0]]);
  const f = tj.jit(digits);
  assert.deepEqual(
    [3, 5].map((n) => f(int32(n)).item()),
    [12, 1234],
  );
  assert.equal(f.stats().traces, 1);
});

test('forLoop stops when its test fails', () => {
  const upTo = (xs, limit) =>
    [xs, { xs }, range(xs.dim(0))].map((source) =>
      tj.forLoop(source, (s, x) => s.add(x.xs ?? x), 0, { while: (s) => s.less(limit) }),
    );
  const xs = tj.tensor([1, 2, 3, 4]);
  check(
    upTo,
    [
      [xs, tj.scalar(3)],
      [3, 3, 3],
    ],
    [
      [xs, tj.scalar(99)],
      [10, 10, 6],
    ],
    [
      [xs, tj.scalar(0)],
      [0, 0, 0],
    ],
    [
      [tj.zeros([0]), tj.scalar(1)],
      [0, 0, 0],
    ],
  );
  const overArray = (x) => tj.forLoop([1, 2], (s, k) => s.add(k), x, { while: (s) => s.less(1) });
  assert.equal(overArray(tj.scalar(0)).item(), 1);
  assert.throws(() => tj.jit(overArray)(tj.scalar(0)), /JavaScript iterable cannot stop/);
});

test('loops nest, and carry complex numbers and narrow integers', () => {
  const f = (z, n, bytes) =>
    tj.forLoop(
      range(n),
      (outer, k) => tj.forLoop(range(k), ([w, b]) => [w.mul(z), b.flip(0)], outer),
      [z, bytes],
    );
  const [z, bytes] = [tj.tensor({ re: 0, im: 2 }), Int8Array.of(1, -2)];
  for (const form of forms(f)) {
    const [power, flipped] = plain(form(z, int32(3), bytes));
    assert.deepEqual([power.re, Math.abs(power.im), flipped], [16, 0, [-2, 1]]);
  }
});

test('Variables keep program order through loops and branches', () => {
  const [odd, all, scale] = [0, 0, 10].map((value) => tj.variable(value));
  const f = (xs, passed) => {
    const [, seen] = tj.scan(
      (_, x) => {
        const local = tj.variable(x);
        tj.cond(
          x.remainder(2).equal(1),
          () => odd.assign(odd.value.add(x)),
          () => local.assign(local.value.mul(scale)),
        );
        tj.forLoop(range(int32(2)), () => passed.assign(passed.value.add(local)), null);
        return [null, odd.value];
      },
      null,
      xs,
    );
    return [seen, passed.value];
  };
  for (const form of forms(f)) {
    for (const v of [odd, all]) v.assign(0);
    assert.deepEqual(plain(form(tj.tensor([1, 2, 3]), all)), [[1, 1, 4], 48]);
    assert.deepEqual(
      [odd, all, scale].map((v) => v.value.item()),
      [4, 48, 10],
    );
  }
});

test('derivatives and vmap go through scan, forLoop and cond', () => {
  const power = (x, xs) => tj.forLoop(range(len(xs)), (s) => s.mul(x), 1);
  const [two, three] = [tj.scalar(2), tj.ones([3])];
  check(tj.grad(power), [[two, three], 12], [[two, tj.ones([4])], 32]);
  check(tj.grad(tj.grad(power)), [[two, three], 12]);
  check(tj.vmap(power, [0, null]), [
    [tj.tensor([1, 2]), three],
    [1, 8],
  ]);

  const w = tj.variable(3);
  const horner = (xs) => tj.scan((c, x) => [c.mul(w).add(x), null], 0, xs)[0];
  check(tj.grad(horner), [[three], [9, 3, 1]]);
  check(tj.grad(horner, { wrt: w }), [[three], 7]);

  const kink = tj.grad((x) =>
    tj.cond(
      x.greater(0),
      () => x.square(),
      () => x.neg(),
    ),
  );
  check(kink, [[two], 4], [[tj.scalar(-2)], -1]);
  check(tj.vmap(kink), [[tj.tensor([2, -2])], [4, -1]]);

  const descend = (x) => tj.forLoop(x, (s, k) => s.sub(tj.grad((y) => y.mul(y).mul(k))(s)), 8);
  check(descend, [[tj.tensor([0.25, 0.25])], 2]);
  const doubling = (x) =>
    tj.whileLoop(
      (s) => s.less(9),
      (s) => s.mul(2),
      x,
    );
  assert.throws(() => tj.grad(doubling)(two), /Use scan/);
});

test('a trace goes on after a body has thrown', () => {
  const v = tj.variable(1);
  const f = tj.jit((x) => {
    const fails = (s) => (v.assign(s), assert.fail());
    assert.throws(() => tj.forLoop(x, fails, tj.scalar(0)));
    return x.add(v);
  });
  assert.deepEqual(f(tj.ones([2])).toArray(), [2, 2]);
});
