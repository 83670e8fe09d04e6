import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const described = (t) => [t.dtype, t.shape, t.toArray()];

test('the data decides the dtype and the shape', () => {
  assert.deepEqual(described(tj.tensor(1.5)), ['float32', [], 1.5]);
  assert.deepEqual(described(tj.tensor([[1], [2]])), ['float32', [2, 1], [[1], [2]]]);
  assert.deepEqual(described(tj.tensor([true, false])), ['bool', [2], [true, false]]);
  assert.deepEqual(described(tj.tensor([2n ** 62n + 1n])), ['int64', [1], [2n ** 62n + 1n]]);
  assert.deepEqual(described(tj.tensor({ re: 1, im: 2 })), ['complex64', [], { re: 1, im: 2 }]);
  assert.deepEqual(described(tj.tensor([[], []])), ['float32', [2, 0], [[], []]]);
  assert.deepEqual(described(tj.tensor([Int32Array.of(1, 2)])), ['int32', [1, 2], [[1, 2]]]);
});

test('typed arrays keep their dtype, and are copied both ways', () => {
  const classes = {
    uint8: Uint8Array,
    int8: Int8Array,
    uint16: Uint16Array,
    int16: Int16Array,
    uint32: Uint32Array,
    int32: Int32Array,
    int64: BigInt64Array,
    uint64: BigUint64Array,
    float32: Float32Array,
    float64: Float64Array,
  };
  for (const [dtype, Class] of Object.entries(classes)) {
    for (const length of [0, 3, 1001]) {
      const make = (index) => (dtype.endsWith('int64') ? BigInt : Number)(index % 100);
      const whole = Class.from({ length: length + 1 }, (_, index) => make(index));
      const expected = whole.slice(1);
      const t = tj.tensor(whole.subarray(1));
      whole.fill(make(7));
      t.data().fill(make(9));
      assert.equal(t.dtype, dtype);
      assert.deepEqual(t.data(), expected);
    }
  }
  assert.equal(tj.tensor(new Uint8ClampedArray(1)).dtype, 'uint8');
});

test('every dtype makes the round trip through data() and toArray()', () => {
  const integers = ['uint8', 'int8', 'uint16', 'int16', 'uint32', 'int32', 'int64', 'uint64'];
  const floats = ['float16', 'bfloat16', 'float32', 'float64', 'complex64', 'complex128'];
  for (const dtype of ['bool', ...integers, ...floats]) {
    const t = tj.tensor([0, 1, 2, 96], { dtype, shape: [2, 2] });
    assert.equal(t.dtype, dtype);
    assert.deepEqual(described(tj.tensor(t.data(), { dtype, shape: t.shape })), described(t));
    assert.deepEqual(described(tj.tensor(t.toArray(), { dtype })), described(t));
    const last = t.toArray()[1][1];
    assert.equal(Number(last.re ?? last), dtype === 'bool' ? 1 : 96);
  }
  assert.deepEqual(tj.tensor([{ re: 1, im: -2 }]).data(), Float32Array.of(1, -2));
  assert.deepEqual(tj.tensor([true, false]).data(), Uint8Array.of(1, 0));
  assert.equal(tj.scalar(0.1, 'float16').item(), 0.0999755859375);
});

test('the default dtype applies to numbers alone', async () => {
  tj.setDefaultDtype('float64');
  try {
    assert.equal(tj.tensor([0.1]).item(), 0.1);
    assert.deepEqual(await tj.scalar(0.1).read(), Float64Array.of(0.1));
    assert.equal(tj.zeros([1]).dtype, 'float64');
    assert.equal(tj.tensor(new Float32Array(1)).dtype, 'float32');
  } finally {
    tj.setDefaultDtype('float32');
  }
  assert.equal(tj.zeros([1]).dtype, 'float32');
  assert.throws(() => tj.setDefaultDtype('int32'), tj.DTypeError);
});

test('bad data is refused by its place', () => {
  const loop = [];
  loop.push(loop);
  const cases = [
    [() => tj.tensor([[1, 2], [3]]), { name: 'ShapeError', path: 'data[1]' }],
    [() => tj.tensor([1, [2]]), { name: 'ShapeError', path: 'data[1]' }],
    [() => tj.tensor([[1, '2']]), { name: 'ValueError', path: 'data[0][1]' }],
    [() => tj.tensor([1, null], { dtype: 'float32' }), { name: 'ValueError', path: 'data[1]' }],
    [() => tj.tensor(undefined), { name: 'ValueError', path: 'data' }],
    [() => tj.tensor([tj.scalar(1)]), /tj\.stack/],
    [() => tj.tensor([1, 256], { dtype: 'uint8' }), { name: 'DTypeError', path: 'data[1]' }],
    [() => tj.tensor([NaN], { dtype: 'int32' }), tj.DTypeError],
    [() => tj.tensor([1], { dtype: 'double' }), /'double' is not a dtype/],
    [() => tj.tensor([1, 2, 3], { shape: [2, 2] }), /takes 4 elements, but the data has 3/],
    [() => tj.tensor([1], { shape: [-1] }), tj.ShapeError],
    [() => tj.tensor([1, 2], [2]), /\{ shape: /],
    [() => tj.tensor(loop), tj.LimitError],
    [() => tj.tensor(new Array(2 ** 32 - 1)), tj.LimitError],
    [() => tj.tensor([1, 2]).item(), /has 2/],
  ];
  for (const [call, expected] of cases) assert.throws(call, expected);
});

test('a Dim works as a size, an operand and a number', () => {
  const x = tj.ones([3, 4]);
  assert.deepEqual([x.rank, x.size, Number(x.dim(-1))], [2, 12, 4]);
  assert.notEqual(x.dim(0), 3);
  assert.deepEqual(x.reshape([x.dim(0).mul(x.dim(1))]).shape, [12]);
  assert.equal(x.sum().div(x.dim(0)).item(), 4);
  assert.equal(+x.dim(1).add(3).floorDivide(2).sub(1), 2);
  assert.throws(() => x.dim(2), tj.ShapeError);
});

test('tensors print as in NumPy', () => {
  const cases = [
    [tj.scalar(0.1), 'Tensor(0.1, dtype=float32)'],
    [tj.tensor([1.5, -20, NaN]), 'Tensor([  1.5, -20. ,   nan], dtype=float32)'],
    [tj.tensor([1e-5, 250]), 'Tensor([1.0e-05, 2.5e+02], dtype=float32)'],
    [tj.tensor([true, false]), 'Tensor([ true, false], dtype=bool)'],
    [tj.tensor([{ re: 1, im: -0.5 }]), 'Tensor([1.-0.5j], dtype=complex64)'],
    [tj.zeros([0, 4]), 'Tensor([], shape=[0, 4], dtype=float32)'],
    [tj.arange(8, 12).reshape([2, 2]), 'Tensor([[ 8,  9],\n        [10, 11]], dtype=int32)'],
    [
      tj.arange(2000),
      'Tensor([   0,    1,    2, ..., 1997, 1998, 1999], shape=[2000], dtype=int32)',
    ],
  ];
  for (const [t, text] of cases) assert.equal(String(t), text);
  assert.equal(JSON.stringify({ x: tj.ones([2]) }), '{"x":[1,1]}');
});
