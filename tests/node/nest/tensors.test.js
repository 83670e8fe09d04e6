import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jit, nest, ones, scalar, tensor, variable } from 'treejit';

test('splitStatic descends into mappings only, and mergeDicts undoes it', () => {
  const b = ones([2]);
  const tree = { n: { a: 1, b }, list: [b], empty: new Map() };
  const [constants, tensors] = nest.splitStatic(tree);
  assert.deepEqual(constants, { n: { a: 1 }, list: [b], empty: new Map() });
  assert.deepEqual(tensors, { n: { b }, empty: new Map() });
  assert.deepEqual(nest.mergeDicts(constants, tensors), tree);
  assert.throws(() => nest.splitStatic([b]), /plain object or a Map/);
});

test('ravel joins tensors in leaf order, and unravel gives back shapes, dtypes and statics', () => {
  const tree = {
    w: tensor([
      [1, 2],
      [3, 4],
    ]),
    e: ones([0, 3]),
    n: Int32Array.of(5),
    b: variable(scalar(6)),
    s: 'relu',
  };
  const [vector, unravel] = nest.ravel(tree);
  assert.deepEqual(vector.toArray(), [6, 5, 1, 2, 3, 4]);
  const { w, e, n, b, s } = unravel(vector.mul(2));
  assert.deepEqual(w.toArray(), [
    [2, 4],
    [6, 8],
  ]);
  assert.deepEqual(
    [e.shape, n.dtype, n.toArray(), b.item(), s],
    [[0, 3], 'int32', [10], 12, 'relu'],
  );
  assert.equal(jit((x) => unravel(x).w.sum())(vector).item(), 10);
  assert.throws(() => unravel(ones([5])), /expected the shape \[6\]/);
  assert.throws(() => nest.ravel({ rate: 0.1 }), { path: 'tree.rate' });
  assert.deepEqual(nest.ravel({})[0].shape, [0]);
});
