// The kernels that run block by block, against plain loops. Small integers keep every sum exact.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { seeded } from '../../support/seeded.js';

const countOf = (shape) => shape.reduce((count, size) => count * size, 1);

function integers(random, shape, dtype) {
  const data = Float64Array.from({ length: countOf(shape) }, () => random.below(7) - 3);
  return { data, tensor: tj.tensor(data, { shape, dtype }) };
}

function tabulate(shape, element) {
  const position = shape.map(() => 0);
  return Float64Array.from({ length: countOf(shape) }, () => {
    const value = element(...position);
    for (let axis = shape.length - 1; axis >= 0 && ++position[axis] === shape[axis]; axis--) {
      position[axis] = 0;
    }
    return value;
  });
}

function sumOver(count, term) {
  let sum = 0;
  for (let index = 0; index < count; index++) sum += term(index);
  return sum;
}

function assertSame(tensor, expected, label) {
  const found = tensor.data();
  assert.equal(found.length, expected.length, label);
  const wrong = expected.findIndex((value, index) => value !== found[index]);
  assert.equal(wrong, -1, `${label}: ${found[wrong]} is not ${expected[wrong]}`);
}

// Ways to hold a matrix of a given shape: what is stored, the view of it, and where an element is.
const layouts = {
  plain: { stored: (m, n) => [m, n], view: (x) => x, at: (i, j, m, n) => i * n + j },
  transposed: { stored: (m, n) => [n, m], view: (x) => x.transpose(), at: (i, j, m) => j * m + i },
  spaced: {
    stored: (m, n) => [m, 2 * n],
    view: (x) => x.get('::-1', '::2'),
    at: (i, j, m, n) => ((m - 1 - i) * n + j) * 2,
  },
};

test('products of any size and layout are exact, with their epilogues', () => {
  const random = seeded(1);
  const small = [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 13, 17, 33];
  for (const dtype of ['float32', 'float64']) {
    for (const [leftName, left] of Object.entries(layouts)) {
      for (const [rightName, right] of Object.entries(layouts)) {
        const layer = (a, b, bias) => left.view(a).matmul(right.view(b)).add(bias).maximum(-5);
        const f = tj.jit(layer);
        for (let round = 0; round < 12; round++) {
          const sizes = [random.pick(small), random.pick(small), random.pick(small)];
          sizes[round % 3] = random.pick([64, 257, 300, 531]);
          if (round === 0) sizes.splice(0, 3, random.pick([3, 13]), 261, 259 + random.below(16));
          const [m, k, n] = round === 1 ? [270, 270, 9] : sizes;
          const a = integers(random, left.stored(m, k), dtype);
          const b = integers(random, right.stored(k, n), dtype);
          const bias = integers(random, [n], dtype);
          const expected = tabulate([m, n], (i, j) => {
            const term = (p) => a.data[left.at(i, p, m, k)] * b.data[right.at(p, j, k, n)];
            return Math.max(sumOver(k, term) + bias.data[j], -5);
          });
          const label = `${dtype} ${leftName} ${m}x${k} by ${rightName} ${k}x${n}`;
          assertSame(f(a.tensor, b.tensor, bias.tensor), expected, label);
        }
      }
    }
  }
});

test('batches are exact, whether or not they share an operand', () => {
  const random = seeded(2);
  for (const [count, m, k, n] of [
    [5, 4, 4, 4],
    [3, 19, 21, 11],
    [60, 5, 260, 9],
  ]) {
    for (const [lefts, rights] of [
      [count, count],
      [count, 1],
      [1, count],
    ]) {
      const a = integers(random, [lefts, m, k], 'float32');
      const b = integers(random, [rights, k, n], 'float32');
      // The positions keep the batch from being merged into the rows.
      const f = tj.jit((a, b) =>
        a
          .matmul(b)
          .add(tj.arange(count).reshape([count, 1, 1]))
          .sub(tj.arange(m).reshape([m, 1]))
          .add(tj.arange(n).mul(2)),
      );
      const expected = tabulate([count, m, n], (batch, i, j) => {
        const [row, column] = [((batch % lefts) * m + i) * k, (batch % rights) * k * n + j];
        return sumOver(k, (p) => a.data[row + p] * b.data[column + p * n]) + batch - i + 2 * j;
      });
      assertSame(f(a.tensor, b.tensor), expected, `${lefts} by ${rights} of ${m}x${k}x${n}`);
    }
  }
});

test('convolutions are exact, with more terms than one block holds', () => {
  const random = seeded(3);
  for (const [inputs, outputs] of [
    [1, 8],
    [3, 5],
    [31, 18],
  ]) {
    const x = integers(random, [2, 15, 14, inputs], 'float32');
    const w = integers(random, [3, 3, inputs, outputs], 'float32');
    const expected = tabulate([2, 13, 12, outputs], (image, y, column, output) =>
      sumOver(9 * inputs, (term) => {
        const [tap, input] = [Math.floor(term / inputs), term % inputs];
        const pixel = (image * 15 + y + Math.floor(tap / 3)) * 14 + column + (tap % 3);
        return x.data[pixel * inputs + input] * w.data[term * outputs + output];
      }),
    );
    const found = tj.nn.conv(x.tensor, w.tensor, { padding: 'VALID' });
    assertSame(found, expected, `${inputs} to ${outputs} channels`);
  }
});

test('a product with a million terms keeps its accuracy', () => {
  const terms = 1_000_003;
  for (const rows of [1, 3]) {
    const product = tj.full([rows, terms], 0.1).matmul(tj.ones([terms, 5]));
    for (const sum of product.data()) assert.ok(Math.abs(sum / (0.1 * terms) - 1) < 3e-6, `${sum}`);
  }
});

test('operands that are read across their rows are exact, for each width of element', () => {
  const random = seeded(4);
  for (const dtype of ['float32', 'float64', 'int8', 'int16']) {
    const f = tj.jit((x, y, positions) =>
      x
        .transpose([2, 1, 0])
        .astype('float64')
        .sub(y)
        .add(tj.arange(y.dim(2)))
        .add(positions),
    );
    for (const [a, b, c] of [
      [64, 1, 64],
      [131, 3, 67],
      [13, 2, 200],
      [3, 5, 70],
      [70, 0, 70],
    ]) {
      const x = integers(random, [a, b, c], dtype);
      const y = integers(random, [c, b, a], 'float64');
      const expected = tabulate(
        [c, b, a],
        (i, j, k) => x.data[(k * b + j) * c + i] - y.data[(i * b + j) * a + k] + k + i,
      );
      const positions = tj.arange(c).reshape([c, 1, 1]);
      assertSame(f(x.tensor, y.tensor, positions), expected, `${dtype} ${[a, b, c]}`);
    }
  }
});

test('a lone row is exact against any number of columns', () => {
  const random = seeded(5);
  for (const dtype of ['float32', 'float64']) {
    for (const [m, k, n] of [
      [1, 19, 2100],
      [1, 300, 107],
      [7, 9, 77],
    ]) {
      const [a, b] = [integers(random, [m, k], dtype), integers(random, [k, n], dtype)];
      const expected = tabulate([m, n], (i, j) =>
        sumOver(k, (p) => a.data[i * k + p] * b.data[p * n + j]),
      );
      assertSame(a.tensor.matmul(b.tensor), expected, `${dtype} ${[m, k, n]}`);
    }
  }
});

test('running sums down columns are exact, and so are their gradients', () => {
  const random = seeded(6);
  for (const shape of [
    [2, 5, 1100],
    [3, 70, 3],
    [2, 4, 1],
    [2, 0, 3],
    [2, 3, 0],
  ]) {
    const [, rows, columns] = shape;
    for (const dtype of ['int32', 'float32']) {
      const { data, tensor } = integers(random, shape, dtype);
      const at = (i, j, k) => data[(i * rows + j) * columns + k];
      const expected = tabulate(shape, (i, j, k) => sumOver(j + 1, (p) => at(i, p, k)));
      assertSame(tensor.cumulativeSum(1), expected, `${dtype} ${shape}`);
      assertSame(tj.vmap((x) => x.cumulativeSum(0))(tensor), expected, `mapped ${shape}`);
      if (dtype === 'int32') continue;
      const slopes = tj.grad((x) => x.cumulativeSum(1).mul(tensor).sum())(tensor);
      const later = tabulate(shape, (i, j, k) => sumOver(rows - j, (p) => at(i, j + p, k)));
      assertSame(slopes, later, `gradient ${shape}`);
    }
  }
  assert.deepEqual(
    tj
      .tensor([[-0, 1]])
      .cumulativeSum(0)
      .toArray(),
    [[-0, 1]],
  );
});

test('an eager op serves short and long axes in any order', () => {
  const random = seeded(7);
  for (const shape of [
    [70, 90],
    [80, 100],
    [3000, 3],
    [5, 3],
    [3, 3000],
    [5000, 1],
    [90, 70],
  ]) {
    const { data, tensor } = integers(random, shape, 'float32');
    const expected = tabulate([shape[0]], (i) => sumOver(shape[1], (j) => data[i * shape[1] + j]));
    assertSame(tensor.sum(1), expected, `${shape}`);
  }
});

test('whole vectors of bytes keep their order and their values', () => {
  const bytes = Uint8Array.from({ length: 275 }, (_, index) => 37 * index);
  const x = tj.tensor(bytes);
  assertSame(x.astype('float32'), bytes, 'uint8');
  const kept = bytes.map((value) => (value > 99 ? value : 0));
  assertSame(tj.where(x.greater(99), x.astype('int32'), 0), kept, 'bool');
});
