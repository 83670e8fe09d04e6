import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { crossingsOf } from '../support/count-crossings.js';

const { spec } = tj;

test('compatibility and subtyping agree with the sets of shapes that specs stand for', () => {
  const sizes = [1, 2, null, 'a', 'b'];
  const pairs = (items) => items.flatMap((left) => items.map((right) => [left, right]));
  const shapes = [[], [1], [2], [3], ...pairs([1, 2, 3, 4]), [1, 1, 1]];
  const admits = (pattern, shape) =>
    pattern === null ||
    (pattern.length === shape.length &&
      pattern.every((size, axis) =>
        typeof size === 'string'
          ? shape[axis] === shape[pattern.indexOf(size)]
          : size === null || size === shape[axis],
      ));
  const patterns = [null, [], ...sizes.map((size) => [size]), ...pairs(sizes)];
  for (const [left, right] of pairs(patterns)) {
    const label = JSON.stringify([left, right]);
    const ofLeft = shapes.filter((shape) => admits(left, shape));
    const shared = ofLeft.filter((shape) => admits(right, shape));
    assert.equal(spec(left).isCompatibleWith(spec(right)), shared.length > 0, label);
    assert.equal(spec(left).isSubtypeOf(spec(right)), shared.length === ofLeft.length, label);
    const relaxed = spec(left).relax(spec(right));
    assert.ok(spec(left).isSubtypeOf(relaxed) && spec(right).isSubtypeOf(relaxed), label);
  }
});

test('specs compare with tensors, relax, and print', () => {
  assert.ok(spec([null, 4]).isCompatibleWith(tj.ones([7, 4])));
  assert.ok(!spec([null, 4]).isCompatibleWith(tj.ones([7, 4], 'int32')));
  assert.ok(spec([2], 'uint8').isCompatibleWith(new Uint8Array(2)));
  assert.deepEqual(spec([2, 'n', 4]).relax(spec([3, 'n', 4])), spec([null, 'n', 4]));
  assert.deepEqual(spec([2]).relax(spec([])), spec(null));
  assert.throws(() => spec([]).relax(spec([], 'bool')), tj.DTypeError);
  assert.equal(
    `${spec(['batch', null, 4])} ${spec(null, 'bool')}`,
    'float32[batch, ?, 4] bool[...]',
  );
  assert.throws(() => spec([2, -1]), { path: 'shape[1]' });
  assert.throws(() => spec([2], 'f32'), tj.DTypeError);
});

test('specOf keeps scalars, dtypes and static leaves', () => {
  const tree = { x: tj.ones([5, 3]), n: tj.scalar(1, 'int32'), ids: new Int32Array(5), tag: 'a' };
  assert.deepEqual(tj.specOf(tree).x, spec([5, 3]));
  assert.deepEqual(tj.specOf(tree, { batch: true }), {
    x: spec([null, 3]),
    n: spec([], 'int32'),
    ids: spec([null], 'int32'),
    tag: 'a',
  });
  tj.assertCompatible(tj.specOf(tree), tree);
});

test('assertCompatible reports every mismatch by its path', () => {
  const specs = { x: spec(['n', 3]), y: spec(['n']), z: [spec([])], w: spec([]), rate: spec([]) };
  const values = { rate: 0.5, y: tj.ones([4]), x: tj.ones([5, 2]), z: [tj.scalar(true)], v: 1 };
  assert.throws(
    () => tj.assertCompatible(specs, values),
    (error) => {
      assert.deepEqual(error.message.split('\n').slice(0, -1), [
        'values.w: expected a leaf, but this key is missing.',
        'values.v: expected no such key, but got a leaf.',
        'values.x: expected float32[n, 3], but got float32[5, 2]: axis 1 must be 3.',
        'values.y: expected float32[n], but got float32[4]: axis 0 must be n, which is 5 in axis 0 of values.x.',
        'values.z[0]: expected float32[], but got bool[]: the dtypes differ.',
        'values.rate: expected float32[], but got 0.5.',
      ]);
      return error instanceof tj.StructureError && error.path === 'values.w';
    },
  );
});

test('a check inside a trace holds for later calls, and pins nothing', () => {
  const f = tj.jit(
    (x, y) => {
      tj.assertCompatible([spec(['n']), spec(['n'])], [x, y]);
      return x.sum();
    },
    { dynamic: 'batch' },
  );
  for (const n of [3, 4, 9]) assert.equal(f(tj.ones([n]), tj.ones([n])).item(), n);
  assert.equal(f.stats().traces, 1);
  assert.throws(() => f(tj.ones([3]), tj.ones([4])), /got float32\[4\].*which is 3/);
});

test('assertCompatible asks the core once for a fit, and still refuses every near miss', () => {
  const specs = (name = 'n') => ({ x: spec(['n', 2]), y: spec([name]), mode: 'train' });
  const values = (rows) => ({ x: tj.zeros([rows, 2]), y: new Float32Array(rows), mode: 'train' });
  const [three, four] = [values(3), values(4)];
  const check = () => [three, four, three].forEach((each) => tj.assertCompatible(specs(), each));
  check();
  assert.deepEqual(crossingsOf(check), {});
  tj.assertCompatible(specs('m'), { ...three, y: four.y });
  const misses = [
    { ...three, y: four.y },
    { ...three, y: new Int32Array(3) },
    { ...three, x: tj.variable(tj.zeros([3, 3])) },
    { ...three, x: spec([3, 2], 'int32') },
    { ...three, mode: 'test' },
    { ...three, more: 1 },
  ];
  for (const miss of [...misses, ...misses]) {
    check();
    assert.throws(() => tj.assertCompatible(specs(), miss), tj.TreejitError);
  }
  three.x = three;
  assert.throws(() => tj.assertCompatible(specs(), three), { path: 'values.x' });
});
