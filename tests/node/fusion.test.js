// Counts kernels, since a timing would not be repeatable.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const { nn, spec } = tj;

const stepsOf = (f, ...specs) =>
  tj
    .jit(f)
    .concrete(...specs)
    .kernels.split('\n')
    .filter((line) => line.startsWith('run kernel'));

const rows = spec([null, 100]);
const layer = (inputs, outputs) => ({ w: spec([inputs, outputs]), b: spec([outputs]) });
const dense = (x, { w, b }) => x.matmul(w).add(b);

const workloads = {
  'an elementwise chain': [1, (x) => nn.gelu(x.mul(2).sin()).add(x), rows],
  'several results of one input': [1, (x) => [x.exp(), x.exp().add(1), x.neg()], rows],
  softmax: [1, (x) => nn.softmax(x.mul(3)), rows],
  'layer norm': [1, (x, scale) => nn.layerNorm(x, scale, scale), rows, spec([100])],
  'a dense layer': [1, (x, p) => nn.gelu(dense(x, p)), rows, layer(100, 30)],
  'a convolution with its bias and activation': [
    1,
    (x, w, b) => nn.relu(nn.conv(x, w, { padding: 'VALID' }).add(b)),
    spec([null, 9, 9, 4]),
    spec([3, 3, 4, 8]),
    spec([8]),
  ],
  'the mean and maximum of each row': [1, (x) => [x.mean(1), x.max(1)], rows],
  'wrapping indices, and then a gather with the work after it': [
    2,
    (x, at) => x.take(at, 0).tanh(),
    spec([50, 100]),
    spec([null], 'int32'),
  ],
  'a reshape': [0, (x) => x.reshape([-1]), rows],
  'a step of gradient descent on two layers': [
    8,
    (layers, x, y) => {
      const loss = ([first, second]) =>
        nn
          .logSoftmax(dense(nn.relu(dense(x, first)), second))
          .mul(y)
          .sum();
      return tj.nest.map((p, g) => p.add(g.mul(0.1)), layers, tj.grad(loss)(layers));
    },
    [layer(784, 128), layer(128, 10)],
    spec([64, 784]),
    spec([64, 10]),
  ],
};

for (const [name, [count, f, ...specs]] of Object.entries(workloads)) {
  test(`${name} takes ${count} kernel calls`, () =>
    assert.equal(stepsOf(f, ...specs).length, count));
}

test('equal leaves share one kernel', () => {
  const leaves = Array.from({ length: 50 }, () => spec([8]));
  const steps = stepsOf((xs) => xs.map((x, k) => x.mul(k + 2.5)), leaves);
  assert.equal(steps.length, 50);
  assert.ok(steps.every((step) => step.startsWith('run kernel 0 ')));
});

test('no kernel takes thousands of buffers', () => {
  const leaves = Array.from({ length: 3000 }, (_, k) => tj.full([5], k));
  const total = (xs) => xs.reduce((a, b) => a.add(b));
  assert.ok(stepsOf(total, leaves).every((step) => step.split(',').length < 500));
  assert.equal(tj.jit(total)(leaves).get(0).item(), (3000 * 2999) / 2);
});
