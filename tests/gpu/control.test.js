import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openWatched, taskEnd } from './dawn.js';
import { tj } from './treejit.js';

const { gpu, counts } = await openWatched();
const { print } = tj.builtins;

async function assertAsOnCpu(f, ...args) {
  const expected = tj.nest.leaves(f(...args));
  const there = args.map((x) => x.to(gpu));
  const submits = counts.submit;
  const results = tj.nest.leaves(f(...there));
  await taskEnd();
  assert.equal(counts.submit - submits, 1);
  for (const [index, result] of results.entries()) {
    const [found, wanted] = [await result.read(), expected[index].data()];
    assert.deepEqual([result.device === gpu, result.shape], [true, expected[index].shape]);
    const isClose = (value, at) => Math.abs(found[at] - value) <= 1e-5 * (1 + Math.abs(value));
    assert.ok(wanted.every(isClose), `result ${index} is ${found}, not ${wanted}`);
  }
}

const wave = (...shape) =>
  tj
    .arange(shape.reduce((count, size) => count * size))
    .sin()
    .reshape(shape);

test('a scan and its gradient are one submit, at any length', async () => {
  const run = (w, xs) =>
    tj.scan((h, x) => [h.matmul(w).mul(0.1).add(x).tanh(), h.sum()], tj.zeros([1, 24]), xs);
  const f = tj.jit((w, xs) => [run(w, xs), tj.grad((v) => run(v, xs)[1].sum())(w)]);
  for (const length of [3, 8, 1]) await assertAsOnCpu(f, wave(24, 24), wave(length, 24));
});

test('loops over scalars run as one shader, even if data ends them', async () => {
  const smooth = tj.jit((xs) =>
    tj.scan((mean, x) => [mean.mul(0.5).add(x), mean.greater(0)], tj.scalar(0), xs),
  );
  await assertAsOnCpu(smooth, wave(100_001));
  const countHalvings = tj.jit((x) =>
    tj.whileLoop(
      ([left]) => left.greater(1),
      ([left, count]) => [left.div(2), count.add(1)],
      [x, 0],
    ),
  );
  await assertAsOnCpu(countHalvings, tj.scalar(1000));
});

test('other control flow that depends on data names the way out', () => {
  const x = wave(500).to(gpu);
  const branch = (y) =>
    tj.cond(
      y.sum().greater(0),
      () => y.neg(),
      () => y.exp(),
    );
  const loop = (y) =>
    tj.whileLoop(
      (z) => z.sum().less(100),
      (z) => z.add(1),
      y,
    );
  for (const wrap of [(f) => f, tj.jit]) {
    assert.throws(() => wrap(branch)(x), { name: 'DeviceError', message: /Use where/ });
    assert.throws(() => wrap(loop)(x), { name: 'DeviceError', message: /Use scan/ });
  }
  const iterator = tj.data.fromSlices(tj.ones([3, 500])).iterator();
  const addNext = tj.jit((y, source) => y.add(tj.builtins.next(source)));
  assert.throws(() => addNext(x, iterator), { name: 'DeviceError', message: /as arguments/ });
});

test('prints arrive later, in order, and before the next read', async () => {
  const lines = [];
  const write = (text) => lines.push(text);
  const f = tj.jit((xs) => {
    print('start', xs.get(0), tj.complex(xs, xs).get('1:'), { write });
    const step = (total, x) => {
      print(total, x.greater(1), { write });
      return [total.add(x), x];
    };
    return tj.scan(step, tj.scalar(0), xs)[0];
  });
  function printAll(xs) {
    f(xs);
    print('between', xs, { write });
    return f(xs.neg());
  }
  const xs = tj.tensor([1, 2, 3]);
  printAll(xs);
  const expected = lines.splice(0);
  const total = printAll(xs.to(gpu));
  assert.deepEqual([lines.length, expected.length], [0, 9]);
  assert.deepEqual(await total.read(), Float32Array.of(-6));
  assert.deepEqual(lines, expected);
});

test('a print that throws rejects the next read only', async () => {
  const x = tj.ones([1]).to(gpu);
  print(x, { write: () => assert.fail('no paper') });
  await assert.rejects(gpu.finish(), /no paper/);
  assert.deepEqual(await x.read(), Float32Array.of(1));
});
