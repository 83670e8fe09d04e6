import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { forms, int32 } from './support.js';

const { range } = tj.builtins;

test('a state that changes form is refused by path, with both sides', () => {
  const state = (x) => ({ a: [x], name: 'x' });
  const faults = [
    [
      ({ a }) => state(a[0].astype('int32')),
      tj.DTypeError,
      'state.a[0]',
      /float32\[2\] before.*int32\[2\] after/,
    ],
    [
      ({ a }) => state(a[0].sum()),
      tj.ShapeError,
      'state.a[0]',
      /float32\[2\] before.*float32\[\] after/,
    ],
    [
      ({ a }) => ({ a: a[0], name: 'x' }),
      tj.StructureError,
      'state.a',
      /array of length 1, but got a leaf/,
    ],
    [({ a }) => ({ a, name: 'y' }), tj.ValueError, 'state.name', /"x" before.*"y" after/],
    [() => state(null), tj.ValueError, 'state.a[0]', /null after/],
  ];
  const loops = [
    (body, x) => tj.whileLoop(() => x.sum().greater(0), body, state(x)),
    (body, x) => tj.scan((s) => [body(s), null], state(x), x),
    (body, x) => tj.forLoop(range(2), body, state(x)),
  ];
  for (const [body, Class, path, message] of faults) {
    for (const form of loops.flatMap((loop) => [loop, tj.jit(loop)])) {
      assert.throws(() => form(body, tj.ones([2])), { name: Class.name, path, message });
    }
  }
  const grows = (x) => tj.forLoop(range(int32(99)), (s) => tj.stack([s, s]).add(x), 0);
  for (const form of forms(grows)) assert.throws(() => form(tj.scalar(1)), { path: 'state' });
});

test('branches that disagree, and other misuse, are refused', () => {
  const f = tj.jit((x, other) =>
    tj.cond(
      x.sum().greater(0),
      () => ({ y: x }),
      () => other(x),
    ),
  );
  const faults = [
    [
      (x) => ({ y: x.astype('int32') }),
      'DTypeError',
      /result.y: onTrue gives float32\[2\].*int32\[2\]/,
    ],
    [(x) => ({ y: x.sum() }), 'ShapeError', /result.y: .*onFalse gives float32\[\]/],
    [(x) => ({ z: x }), 'StructureError', /result.y/],
  ];
  const x = tj.ones([2]);
  for (const [other, name, message] of faults) assert.throws(() => f(x, other), { name, message });
  assert.throws(() => tj.cond(x.greater(0), Object, Object), /one element/);
  assert.throws(() => tj.cond(x.sum(), Object, Object), tj.DTypeError);
  assert.throws(() => tj.scan((c) => c, x, x), /\[carry, y\]/);
  assert.throws(() => tj.scan(Object, x, { a: x, b: tj.ones([3]) }), { path: 'xs.b' });
  assert.throws(() => tj.forLoop(5, Object, 0), /range\(n\)/);
  const leaks = tj.jit((x) => {
    let inner;
    tj.forLoop(x, (s, row) => (inner = s.add(row)), tj.scalar(0));
    return inner;
  });
  assert.throws(() => leaks(x), /inside vmap or a loop/);
});

test("a loop's plain number must fit the integer dtype that it meets", () => {
  const loop = (x, start) => tj.scan((s, row) => [s.add(row), row.add(s)], start, x)[0];
  const x = tj.tensor([3, 4], { dtype: 'uint8' });
  for (const form of forms(loop)) {
    assert.deepEqual([form(x, 1).item(), form(x, 2).item()], [8, 9]);
    for (const start of [-1, 256]) assert.throws(() => form(x, start), /uint8 cannot hold/);
  }
});
