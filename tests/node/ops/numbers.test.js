import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const modes = {
  eager: (body) => body,
  compiled: (body) => tj.jit(body),
  interpreted: (body) => tj.jit(body, { compile: false }),
};
const doubles = (...values) => tj.tensor(values, { dtype: 'float64' });
const integers = (...values) => tj.tensor(values, { dtype: 'int32' });

function assertNear(actual, expected, tolerance) {
  const isNear = Math.abs(actual - expected) <= tolerance * Math.abs(expected);
  assert.ok(isNear, `${actual} is not ${expected}`);
}

for (const [mode, wrap] of Object.entries(modes)) {
  const run = (body, ...args) => wrap(body)(...args).toArray();

  test(`${mode}: no rewrite changes NaN, infinities or -0`, () => {
    assert.deepEqual(
      run((x) => x.mul(0), tj.tensor([NaN, 1, -1])),
      [NaN, 0, -0],
    );
    assert.deepEqual(
      run((x) => x.add(0), tj.tensor([-0])),
      [0],
    );
    assert.deepEqual(
      run((x) => x.sub(x), tj.tensor([Infinity])),
      [NaN],
    );
    assert.deepEqual(
      run((x) => x.div(x), tj.tensor([0])),
      [NaN],
    );
    assert.deepEqual(
      run((x) => x.maximum(0), tj.tensor([NaN, -0])),
      [NaN, 0],
    );
  });

  test(`${mode}: float64 is float64 throughout`, () => {
    const [e, large] = run(tj.exp, doubles(1, 100));
    assertNear(e, Math.E, 4e-16);
    assertNear(large, 2.6881171418161356e43, 4e-16);
    assertNear(run(tj.log, doubles(1e-50))[0], -115.12925464970229, 4e-16);
    assert.deepEqual(
      run((x) => x.div(49), doubles(49)),
      [1],
    );
    assert.deepEqual(
      run((x) => x.mul(0.1), doubles(3)),
      [3 * 0.1],
    );
  });

  test(`${mode}: float32 functions hold at hard arguments`, () => {
    for (const [name, argument] of [
      ['log', 0.99999],
      ['sin', 1e6],
      ['exp', 88.5],
      ['tanh', 1e-8],
    ]) {
      assertNear(run(tj[name], tj.scalar(argument)), Math[name](Math.fround(argument)), 4e-7);
    }
  });

  test(`${mode}: products are never fused with sums`, () => {
    const mass = (e, m) => e.mul(e).sub(m.mul(m)).sqrt();
    assert.deepEqual(run(mass, tj.tensor([0.1, 1.7]), tj.tensor([0.1, 1.7])), [0, 0]);
    assert.deepEqual(run(mass, doubles(0.1, 1.7), doubles(0.1, 1.7)), [0, 0]);
  });

  test(`${mode}: long sums keep their accuracy`, () => {
    const tenths = tj.full([10_000_000], 0.1);
    assertNear(run(tj.sum, tenths), 1e6, 1e-6);
    assertNear(run((x) => x.reshape([-1, 4]).mean(0), tenths)[3], 0.1, 1e-6);
    tenths.dispose();
  });

  test(`${mode}: integers and indices never trap`, () => {
    const [x, y] = [integers(7, -(2 ** 31)), integers(0, -1)];
    assert.deepEqual(run(tj.floorDivide, x, y), [0, -(2 ** 31)]);
    assert.deepEqual(run(tj.remainder, x, y), [0, 0]);
    assert.deepEqual(
      run((values) => values.astype('int32'), tj.tensor([NaN, 1e30])),
      [0, 2 ** 31 - 1],
    );
    const [table, wild] = [tj.tensor([1, 2, 3]), integers(-(2 ** 31), -4, -1, 3, 2 ** 31 - 1)];
    assert.deepEqual(run(tj.take, table, wild), [1, 1, 3, 3, 3]);
    assert.deepEqual(
      run((base, at) => base.scatterAdd(at, 10), table, wild),
      [1, 2, 13],
    );
  });
}

test('small constant powers stay within 4 ULP', () => {
  const bases = Float32Array.from({ length: 20_000 }, (_, index) => 1 + index / 20_000);
  for (const exponent of [-2, -1, 3, 4, 5]) {
    const powers = tj.pow(bases, exponent).data();
    const worst = powers.reduce((most, power, index) => {
      const exact = bases[index] ** exponent;
      return Math.max(most, Math.abs(power - exact) / 2 ** (Math.floor(Math.log2(exact)) - 23));
    }, 0);
    assert.ok(worst < 4, `x ** ${exponent} is ${worst} ULP off`);
  }
});

test('every 16-bit float survives float32, and midpoints round to even', () => {
  for (const [dtype, fractionBits, bias] of [
    ['float16', 10, 15],
    ['bfloat16', 7, 127],
  ]) {
    const numberOf = (bits) => {
      const [exponent, fraction] = [
        bits >> fractionBits,
        (bits % 2 ** fractionBits) / 2 ** fractionBits,
      ];
      return exponent === 0 ? fraction * 2 ** (1 - bias) : (1 + fraction) * 2 ** (exponent - bias);
    };
    const all = Float32Array.from({ length: (2 * bias + 1) << fractionBits }, (_, bits) =>
      numberOf(bits),
    );
    const throughHalf = (values) => tj.astype(values, dtype).astype('float32').data();
    assert.deepEqual(throughHalf(all), all);
    const midpoints = all.subarray(1).map((next, bits) => all[bits] / 2 + next / 2);
    assert.deepEqual(
      throughHalf(midpoints),
      midpoints.map((_, bits) => all[bits + (bits % 2)]),
    );
  }
});

test('promotion follows JAX', () => {
  const order = [
    'bool',
    'uint8',
    'int32',
    'uint32',
    'int64',
    'float32',
    'float64',
    'complex64',
    'complex128',
  ];
  const exceptions = { 'int32,uint32': 'int64', 'float64,complex64': 'complex128' };
  for (const [index, low] of order.entries()) {
    for (const high of order.slice(index)) {
      const [x, y] = [tj.ones([1], low), tj.ones([1], high)];
      const expected = exceptions[[low, high]] ?? high;
      assert.deepEqual([x.add(y).dtype, y.mul(x).dtype], [expected, expected]);
    }
  }
  assert.equal(
    tj
      .ones([1], 'int64')
      .add(2n ** 62n)
      .item(),
    2n ** 62n + 1n,
  );
});

test('normal numbers have the moments that they should', () => {
  const [first, second] = tj.random
    .split(tj.random.key(7))
    .map((key) => tj.random.normal(key, [100_000]));
  assert.ok(Math.abs(first.mean().item()) < 0.015);
  assertNear(first.var().item(), 1, 0.02);
  assert.ok(Math.abs(first.mul(second).mean().item()) < 0.015);
});

test('solve takes triangular matrices, and those that nearly are', () => {
  for (const size of [1, 2, 5, 37]) {
    const key = tj.random.key(size);
    const full = tj.random.normal(key, [size, size], 'float64').add(tj.eye(size).mul(9));
    const systems = tj.stack([0, 1].flatMap((k) => [full.tril(k), full.triu(-k)]));
    const expected = tj.random.normal(key, [4, size, 3], 'float64');
    const solution = tj.solve(systems, systems.matmul(expected));
    assert.ok(solution.sub(expected).abs().max().item() < 1e-12, `size ${size}`);
  }
  assert.equal(
    tj
      .solve(tj.tril(tj.ones([3, 3]), -1), [1, 2, 3])
      .isfinite()
      .any()
      .item(),
    false,
  );
});
