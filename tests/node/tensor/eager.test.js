// Eager ops share traces between calls. Whatever came before, each call gives its own answer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const range = (length) => Array.from({ length }, (_, index) => index);

test('numbers take the dtype of the tensor, at full precision', () => {
  for (const value of [0.1, 3, -0, 1e300, NaN, 0.1, 2 ** 40 + 1]) {
    assert.equal(tj.scalar(1, 'float64').mul(value).item(), value);
    assert.equal(tj.mul(value, tj.scalar(1)).item(), Math.fround(value));
  }
  const counts = tj.tensor([1, 2], { dtype: 'int32' });
  for (const value of [3, 4, 100, -5, 3]) {
    const product = counts.mul(value);
    assert.deepEqual([product.dtype, product.toArray()], ['int32', [value, 2 * value]]);
  }
  assert.deepEqual(counts.mul(0.5).data(), Float32Array.of(0.5, 1));
  assert.throws(() => counts.add(2 ** 31), tj.DTypeError);
});

test('sizes, axes and indices may change from call to call', () => {
  for (const rows of [3, 1, 5, 0, 3, 17]) {
    const x = tj.arange(rows * 2).reshape([rows, 2]);
    assert.deepEqual(
      x.sum(1).toArray(),
      range(rows).map((row) => 4 * row + 1),
    );
    assert.deepEqual(x.sum(0).toArray(), [rows * (rows - 1), rows * rows].map(Math.abs));
    for (const row of range(rows)) assert.deepEqual(x.get(row).toArray(), [2 * row, 2 * row + 1]);
    assert.throws(() => x.get(rows), new RegExp(`${rows}`));
    assert.throws(() => x.sum(2), tj.ShapeError);
    assert.deepEqual(x.get(null).shape, [1, rows, 2]);
    assert.deepEqual(x.get().shape, [rows, 2]);
  }
});

test('ops take typed arrays, plain arrays and Variables, and leave them usable', () => {
  const [x, v] = [tj.tensor([1, 2]), tj.variable([10, 20])];
  assert.deepEqual(tj.add(Float32Array.of(1, 1), x).toArray(), [2, 3]);
  assert.deepEqual(x.add([5, 6]).add(v).toArray(), [16, 28]);
  assert.deepEqual(tj.concat([x, Float32Array.of(3), v]).toArray(), [1, 2, 3, 10, 20]);
  assert.deepEqual(x.take([1, 1, 0]).toArray(), [2, 2, 1]);
  assert.deepEqual(
    [x.toArray(), v.value.toArray()],
    [
      [1, 2],
      [10, 20],
    ],
  );
  assert.throws(() => x.add(new Date()), /add: argument 2 cannot be.*Date/);
  assert.throws(() => x.add('1'), tj.ValueError);
  assert.throws(() => x.add(), /add: y is missing/);
});

test('cyclic and huge arguments are refused at once', () => {
  const cycle = [];
  cycle.push(cycle, cycle);
  const doubling = range(31).reduce((tree) => [tree, tree], 0);
  for (const list of [cycle, doubling, new Array(1e9)]) {
    for (const op of [tj.reshape, tj.take, tj.add]) {
      assert.throws(() => op(tj.ones([2]), list), tj.TreejitError);
    }
  }
});

test('the default dtype is part of an op’s key', () => {
  const x = tj.tensor([1], { dtype: 'int32' });
  assert.equal(x.div(3).dtype, 'float32');
  tj.setDefaultDtype('float64');
  try {
    assert.equal(x.div(3).item(), 1 / 3);
  } finally {
    tj.setDefaultDtype('float32');
  }
});
