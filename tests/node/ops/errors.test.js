import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.ones([2, 3]);
const bytes = tj.ones([2], 'uint8');
const image = tj.ones([1, 4, 4, 3]);

const refusals = {
  ShapeError: [
    [() => x.add(tj.ones([4])), /^add: the shapes \[2, 3\] and \[4\] do not broadcast/],
    [() => x.matmul(x), /^matmul: .*inner sizes \[3\] and \[2\]/],
    [() => x.reshape([5]), /^reshape: the shape \[2, 3\] cannot become \[5\]/],
    [() => x.reshape([4, -1]), /^reshape: no one size for the -1/],
    [() => x.sum(2), /^sum: there is no axis 2 at rank 2\. Give an axis from -2 to 1/],
    [() => x.sum([0, -2]), /one axis twice/],
    [() => x.get(2), /^get: the index 2 is outside axis 0 of \[2, 3\]/],
    [() => x.get(0, 0, 0), /no more indices than \[2, 3\] has axes/],
    [() => x.squeeze(0), /axis 0 of \[2, 3\]/],
    [() => x.inv(), /square/],
    [() => tj.concat([x, tj.ones([2, 4])]), /tensor 1 has \[2, 4\]/],
    [() => tj.zeros([-1]), /negative size/],
    [() => tj.zeros([0, 4]).max(0), /^max: there is no element/],
    [() => tj.zeros([0]).take([0]), /^take: axis 0 of \[0\] is empty/],
    [() => tj.einsum('ij,jk', x, x), /needs the size 3 at axis 0 of \[2, 3\]/],
    [() => tj.einsum('ij->k', x), /no operand has/],
    [() => tj.nn.conv(image, tj.ones([3, 3, 2, 5])), /each channel of \[1, 4, 4, 3\]/],
  ],
  DTypeError: [
    [() => bytes.add(300), /^add: uint8 cannot hold the number 300/],
    [() => tj.full([2], 2.5, 'int32'), /int32 cannot hold the number 2\.5/],
    [() => x.astype('float16').exp(), /^exp: float16 is for storage only.*astype\('float32'\)/],
    [() => x.bitwiseAnd(1), /not defined for float32/],
    [() => tj.complex(x, x).less(1), /not defined for complex64/],
    [() => x.take(x), /^take: indices is a tensor of float32\[2, 3\].*astype\('int32'\)/],
  ],
  ValueError: [
    [() => tj.add(x), /^add: y is missing/],
    [() => x.exp(1), /argument 2 is 1, which has no place/],
    [() => x.sum(0, { keepdims: true }), /no option 'keepdims'.*keepDims/],
    [() => x.sum(0.5), /axis is 0\.5\. Give a whole number/],
    [() => x.astype('float'), /dtype is 'float'/],
    [() => x.get('1-2'), /'start:stop:step'/],
    [() => x.get('::0'), /a step is 0/],
    [() => x.pad(-1), /a padding is -1/],
    [() => tj.nn.maxPool(image, 2, { padding: 'full' }), /'SAME', 'VALID'/],
    [() => tj.random.normal(42, [2]), /key is 42\. Give a key from tj\.random\.key/],
  ],
  LimitError: [[() => tj.zeros([3e9]), /2 GiB/]],
};

for (const [kind, rows] of Object.entries(refusals)) {
  test(`ops refuse with a ${kind} that names the op and the values`, () => {
    for (const [call, message] of rows) {
      for (const attempt of [call, tj.jit(call)]) {
        assert.throws(
          attempt,
          (error) => error instanceof tj[kind] && message.test(error.message),
          String(call),
        );
      }
    }
    assert.equal(x.sum().item(), 6);
  });
}

test('a refusal does not depend on what was called before', () => {
  const count = tj.jit((ruler) => tj.arange(ruler.dim(0), null, null, 'uint8'), {
    dynamic: 'batch',
  });
  const shift = tj.jit((values) => values.add(values.dim(0)), { dynamic: 'batch' });
  for (const size of [3, 4, 5]) {
    assert.equal(count(tj.ones([size])).size, size);
    assert.equal(
      shift(tj.ones([size], 'uint8'))
        .get(0)
        .item(),
      size + 1,
    );
  }
  assert.throws(() => count(tj.ones([300])), /uint8 cannot hold the number 299/);
  assert.throws(() => shift(tj.ones([300], 'uint8')), /uint8 cannot hold the number 300/);
});

test('a tensor that escapes vmap is refused', () => {
  const leak = tj.jit((batch) => {
    let escaped;
    tj.vmap((row) => (escaped = row))(batch);
    return escaped.add(1);
  });
  assert.throws(() => leak(x), /from inside vmap or a loop is used outside it/);
});
