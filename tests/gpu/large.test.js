// Sizes that span several workgroups and tiles, which the conformance table's do not.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { provider } from './dawn.js';
import { tj } from './treejit.js';

const gpu = await tj.webgpu(provider);
const noise = (...shape) => tj.random.normal(tj.random.key(shape.length + shape[0]), shape);
const withSlopes =
  (f) =>
  (...args) =>
    tj.valueAndGrad((all) =>
      f(...all)
        .sin()
        .sum(),
    )(args);

const cases = {
  'a convolution with pooling': [
    withSlopes((x, w) => tj.nn.maxPool(tj.nn.conv(x, w.mul(0.1)), [2, 2])),
    [noise(3, 13, 11, 5), noise(3, 3, 5, 34)],
  ],
  attention: [
    withSlopes((q, k) => tj.nn.softmax(tj.einsum('bqd,bkd->bqk', q, k).mul(0.2)).matmul(k)),
    [noise(2, 70, 33), noise(2, 67, 33)],
  ],
  'products that are deep and have few tiles': [
    (x, y) => [x.transpose([0, 2, 1]).matmul(y).add(1), tj.einsum('bki,bkj->ij', x, y).tanh()],
    [noise(2, 1301, 37).mul(0.1), noise(2, 1301, 70).mul(0.1)],
  ],
  'an embedding with layer norm': [
    withSlopes((table) => tj.nn.layerNorm(table.take(tj.arange(900).mul(7).remainder(50), 0))),
    [noise(50, 37)],
  ],
  'sums that are split along either axis': [
    (x) => [x.abs().sum(), x.abs().sum(0), x.max(1), x.argmax(0), x.var()],
    [noise(40_003, 9)],
  ],
  'sorts and running sums': [
    (x) => [
      x.sort(),
      x.round().argsort(),
      x.abs().cumulativeSum(1),
      x.abs().transpose().cumulativeSum(0),
    ],
    [noise(3, 5001)],
  ],
  'random numbers': [
    (key) => [tj.random.bits(key, [1001]), tj.random.normal(key, [1001])],
    [tj.random.key(5)],
  ],
};

for (const [name, [body, args]] of Object.entries(cases)) {
  test(`the GPU agrees with the CPU on ${name}`, async () => {
    const f = tj.jit(body);
    const expected = tj.nest.leaves(f(...args));
    const results = tj.nest.leaves(f(...args.map((x) => x.to(gpu))));
    for (const [index, result] of results.entries()) {
      const [found, wanted] = [await result.read(), expected[index].data()];
      const largest = wanted.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
      const allowed = result.dtype === 'float32' ? 2e-5 * largest : 0;
      const at = wanted.findIndex((value, place) => !(Math.abs(found[place] - value) <= allowed));
      assert.equal(at, -1, `result ${index} has ${found[at]}, not ${wanted[at]}`);
    }
  });
}
