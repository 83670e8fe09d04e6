import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const rows = tj.tensor([1, 2, 3, 4, 5, 6], { shape: [3, 2] });
const weights = tj.tensor([10, 1]);
const dot = (left, right) => left.mul(right).sum();

test('axes come as arguments or options, for whole trees or their parts', () => {
  assert.deepEqual(tj.vmap(dot)(rows, rows).toArray(), [5, 25, 61]);
  assert.deepEqual(tj.vmap(dot, [0, null])(rows, weights).toArray(), [12, 34, 56]);
  const f = ({ x, w }, scale) => ({ y: x.mul(w).mul(scale), w, scale });
  const mapped = tj.vmap(f, {
    inAxes: [{ w: null, x: -1 }, 0],
    outAxes: { y: 1, w: null, scale: 0 },
  });
  const { y, w, scale } = mapped({ x: rows.transpose(), w: weights }, 2);
  assert.deepEqual(
    [y.toArray(), w.toArray(), scale],
    [
      [
        [20, 60, 100],
        [4, 8, 12],
      ],
      [10, 1],
      2,
    ],
  );
  assert.deepEqual(tj.vmap(() => weights)(rows).shape, [3, 2]);
});

test('it composes with itself, grad and jit, at any batch size', () => {
  const outer = tj.vmap(tj.vmap(tj.mul, [null, 0]), [0, null]);
  assert.deepEqual(outer(weights, weights).toArray(), [
    [100, 10],
    [10, 1],
  ]);
  const perExample = tj.jit(tj.vmap(tj.grad(dot), [null, 0]), { dynamic: 'batch' });
  for (const n of [3, 1, 0]) {
    const some = rows.get(`:${n}`);
    assert.deepEqual(perExample(weights, some).toArray(), some.toArray());
  }
  assert.equal(perExample.stats().traces, 1);
  assert.deepEqual(
    tj
      .grad((w) =>
        tj
          .vmap((row) => dot(row, w))(rows)
          .sum(),
      )(weights)
      .toArray(),
    [9, 12],
  );
});

test('Variables are shared, and cannot be assigned', () => {
  const v = tj.variable(weights);
  assert.deepEqual(
    tj
      .vmap((row, w) => dot(row, w.value))(rows, v)
      .toArray(),
    [12, 34, 56],
  );
  assert.throws(() => tj.vmap((row) => v.assign(row))(rows), /assign outside vmap/);
});

test('bad axes are refused by path', () => {
  assert.throws(() => tj.vmap(dot)(rows, weights), {
    path: 'args[1]',
    message: /expected 3.*has 2/,
  });
  assert.throws(() => tj.vmap(dot)(rows, tj.scalar(1)), { name: 'ShapeError', path: 'args[1]' });
  assert.throws(() => tj.vmap(dot, [0])(rows, rows), tj.StructureError);
  assert.throws(() => tj.vmap(dot, [null, null])(rows, rows), /no tensor to map over/);
  assert.throws(() => tj.vmap((row) => row, 0, null)(rows), tj.TraceError);
});
