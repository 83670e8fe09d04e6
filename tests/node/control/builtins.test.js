import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { dtypes, float64, forms, int32, plain, printed } from './support.js';

const { abs, all, any, call, enumerate, filter, float, int, len, map } = tj.builtins;
const { next, print, range, register, sorted, zip } = tj.builtins;

test('len', () => {
  assert.deepEqual(
    [[1, 2], 'abc', new Set([1]), { a: 1 }, range(5, 2)].map((x) => len(x)),
    [2, 3, 1, 1, 0],
  );
  for (const form of forms((x) => len(x))) {
    const lengths = [3, 0, 5].map((n) => form(tj.ones([n, 2])));
    assert.deepEqual([plain(lengths), lengths[0].dtype], [[3, 0, 5], 'int32']);
    assert.throws(() => form(tj.scalar(1)), /len: float32\[\] is a scalar/);
  }
  assert.throws(() => len(3), tj.ValueError);
});

test('range', () => {
  for (const [bounds, expected] of [
    [[3], [0, 1, 2]],
    [
      [2, 0, -1],
      [2, 1],
    ],
    [[5, 2], []],
    [
      [-3, 4, 3],
      [-3, 0, 3],
    ],
  ]) {
    assert.deepEqual([...range(...bounds)], expected);
    const vector = range(int32(bounds[0]), ...bounds.slice(1));
    assert.deepEqual([vector.dtype, vector.toArray()], ['int32', expected]);
    assert.equal(
      tj
        .jit((...traced) => len(range(...traced)))(...bounds.map((bound) => int32(bound)))
        .item(),
      expected.length,
    );
  }
  for (const bounds of [[], [1.5], [0, 5, 0], ['3'], [tj.ones([2])]]) {
    assert.throws(() => range(...bounds), tj.ValueError);
  }
});

test('int, float and abs', () => {
  assert.deepEqual(
    [
      int(),
      int(-2.7),
      int(-0.5),
      int(true),
      int(' -1_2 '),
      int('ff', 16),
      int('0b11', { base: 0 }),
      int('0b1', 16),
    ],
    [0, -2, 0, 1, -12, 255, 3, 177],
  );
  for (const args of [['1.5'], [''], ['12', 2], [NaN], [null], [1, 10], ['1', 99]]) {
    assert.throws(() => int(...args), tj.ValueError);
  }
  assert.deepEqual(
    [float(), float(' 1e3'), float('-inf'), float('NaN'), float(true)],
    [0, 1000, -Infinity, NaN, 1],
  );
  for (const text of ['', '0x10', '1,5']) assert.throws(() => float(text), tj.ValueError);
  assert.deepEqual([abs(-2), abs(-2n)], [2, 2n]);
  for (const form of forms((x) => [int(x), float(x), float(x, 'float64'), abs(x)])) {
    const results = form(float64(-2.75));
    assert.deepEqual(plain(results), [-2, -2.75, -2.75, 2.75]);
    assert.deepEqual(dtypes(results), ['int32', 'float32', 'float64', 'float64']);
  }
});

test('call knows the built-ins by identity', () => {
  assert.equal(call(len, [1, 2]), 2);
  assert.throws(() => call(function len() {}, []), /not implemented for <function len/);
});

test('the sequence built-ins on JavaScript values', () => {
  assert.deepEqual(
    [...enumerate('ab', 1)],
    [
      [1, 'a'],
      [2, 'b'],
    ],
  );
  assert.deepEqual(
    [...zip('ab', range(9))],
    [
      ['a', 0],
      ['b', 1],
    ],
  );
  assert.deepEqual([...map((a, b) => a * b, [1, 2], [3, 4])], [3, 8]);
  assert.deepEqual([...filter(null, [0, 1, '', 2])], [1, 2]);
  assert.deepEqual([any([]), any([0, 2]), all([]), all([1, 0])], [false, true, true, false]);
  assert.deepEqual(sorted([10, 9, 1]), [1, 9, 10]);
  assert.deepEqual(sorted(['a', 'bb', 'c'], { key: (s) => s.length, reverse: true }), [
    'bb',
    'a',
    'c',
  ]);
  const letters = ['a'].values();
  assert.deepEqual(
    [next(letters), next(letters, null), next(letters, undefined)],
    ['a', null, undefined],
  );
  assert.throws(() => next(letters), tj.OutOfRangeError);
});

test('the sequence built-ins on tensors', () => {
  const f = (x, y) => [
    tj.forLoop(enumerate(x, 1), (s, [k, v]) => s.add(v.mul(k)), 0),
    tj.forLoop(zip(x, y), (s, [a, b]) => s.add(a.mul(b)), 0),
    map((a, b) => a.sub(b), x, y),
    [any(x.greater(2)), all(x.greater(2)), all([true, x.sum().less(0)])],
    sorted(x),
    sorted(x, { key: (v) => v.sub(2).abs(), reverse: true }),
  ];
  for (const form of forms(f)) {
    assert.deepEqual(plain(form(tj.tensor([3, 1, 2]), tj.tensor([10, 20]))), [
      11,
      50,
      [-7, -19],
      [true, false, false],
      [1, 2, 3],
      [3, 1, 2],
    ]);
  }
  assert.deepEqual(plain([...filter((v) => v.greater(1), tj.tensor([3, 1, 2]))]), [3, 2]);
});

test('the sequence built-ins on datasets', () => {
  const numbers = tj.data.fromSlices(int32([3, 1, 2]));
  const f = (data) => [
    tj.forLoop(enumerate(filter((v) => v.greater(1), data)), (s, [k, v]) => s.add(v.mul(k)), 0),
    tj.forLoop(
      map((a, b) => a.mul(b), data, data.take(2)),
      (s, v) => s.add(v),
      0,
    ),
    any(data.map((v) => v.equal(1))),
    all(data.map((v) => v.less(3))),
  ];
  for (const form of forms(f)) assert.deepEqual(plain(form(numbers)), [2, 10, true, false]);
});

test('a registry takes the first class that fits, once', () => {
  class Base {}
  class Derived extends Base {}
  class Other {}
  const base = () => 'base';
  for (const name of ['len', 'next', 'abs', 'zip', 'map', 'print', 'forLoop']) {
    register(name, Base, base);
    register(name, Base, base);
    register(name, Derived, () => 'derived');
    assert.throws(() => register(name, Base, () => {}), /already has/);
  }
  const x = new Derived();
  const results = [len(x), next(x), abs(x), zip(x, x), map(abs, x), print(1, x), tj.forLoop(x)];
  assert.deepEqual(new Set(results), new Set(['base']));
  register('zip', Other, () => 'other');
  assert.throws(() => zip(x, new Other()), /not iterable/);
  assert.throws(() => register('length', Base, base), tj.ValueError);
});

test('print writes values, and takes options', () => {
  const f = (x) => {
    print('x', x.sum(), { parts: [x.dim(0), x.greater(0).any()] }, Uint8Array.of(104, 105), 2n);
    print(x, x.astype('complex64').sum(), { sep: '|', end: '!' });
  };
  const x = tj.tensor([0.1, 0]);
  const expected = ['x 0.1 {parts: [2, true]} hi 2', `${x}|${x.astype('complex64').sum()}!`];
  for (const form of forms(f))
    assert.deepEqual(
      printed(() => form(x)),
      expected,
    );
});

test('print runs on every call, in order, wherever it is', () => {
  const inner = tj.jit((x) => void print('inner', x));
  const f = (xs) => {
    print('start');
    tj.forLoop(xs, (_, x) => {
      tj.cond(
        x.greater(1),
        () => inner(x),
        () => print('small'),
      );
      print('turn');
    });
    tj.whileLoop(
      (n) => (print('test', n), n.less(1)),
      (n) => n.add(1),
      tj.scalar(0),
    );
    print('start');
  };
  const expected = ['start', 'small', 'turn', 'inner 2', 'turn', 'test 0', 'test 1', 'start'];
  for (const form of forms(f)) {
    for (let call = 0; call < 2; call++)
      assert.deepEqual(
        printed(() => form(tj.tensor([1, 2]))),
        expected,
      );
  }
});

test('print runs once under a derivative, and shows the whole batch under vmap', () => {
  const f = (xs) => tj.forLoop(xs, (s, x) => (print(x), s.mul(x)), 1);
  const xs = tj.tensor([2, 3]);
  const pullBack = (x) => tj.vjp(f, x)[1](1);
  const forward = (x) => tj.jvp(f, [x], [x]);
  for (const form of [tj.grad(f), tj.hessian(f), pullBack, forward].flatMap(forms)) {
    assert.deepEqual(
      printed(() => form(xs)),
      ['2', '3'],
    );
  }
  const g = (x) => {
    print('once');
    tj.whileLoop(
      (n) => n.less(1),
      (n) => (print(x), n.add(1)),
      0,
    );
    return x;
  };
  const h = (x) => (tj.vmap(g)(x), print('after'));
  for (const form of forms(h)) {
    assert.deepEqual(
      printed(() => form(xs)),
      ['once', String(xs), 'after'],
    );
  }
});
