import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as tj from 'treejit';

/** Runs a function of the library in a process of its own. Gives its result and the peak in MB. */
async function alone(body) {
  const script = `import * as tj from 'treejit'; import assert from 'node:assert/strict';
    const result = (${body})(tj, assert);
    console.log(JSON.stringify([result, process.resourceUsage().maxRSS / 1024]));`;
  const run = promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script]);
  return JSON.parse((await run).stdout);
}

test('use after dispose is a clear error, and other handles live on', () => {
  const x = tj.tensor([1, 2]);
  const [view, same] = [x.reshape([2, 1]), tj.jit((t) => t)(x)];
  x.dispose();
  x[Symbol.dispose]();
  for (let index = 0; index < 100; index++) tj.tensor([7, 7]).dispose();
  assert.deepEqual(
    [view.toArray(), same.toArray()],
    [
      [[1], [2]],
      [1, 2],
    ],
  );
  assert.throws(() => x.data(), /was disposed/);
  assert.throws(() => x.add(1), /add: this tensor was disposed/);
  assert.throws(() => tj.jit((p) => p.w)({ w: x }), { path: 'args[0].w' });
  assert.equal(String(x), 'Tensor(float32[2], disposed)');
});

test('tidy disposes all but what is returned, kept, captured or assigned', () => {
  const state = tj.variable([0]);
  let [inner, kept, f] = [];
  const { result } = tj.tidy(() => {
    inner = tj.tensor([3]);
    kept = tj.keep(inner.add(1));
    state.assign(inner.mul(2));
    f = tj.jit((x) => x.mul(inner));
    return { result: tj.tidy(() => f(tj.tensor([5]))) };
  });
  assert.throws(() => inner.data(), /disposed/);
  assert.deepEqual([result, kept, state.value, f(kept)].map(Number), [15, 4, 6, 12]);
  assert.throws(() => tj.tidy(async () => {}), /promise/);
});

test('disposing, tidying and Variables keep the heap flat with no copying', () => {
  const x = tj.ones([1 << 18]);
  const total = tj.variable(tj.zeros([1 << 18]));
  const step = tj.jit(() => total.assign(total.value.add(x)));
  step();
  const before = tj.memory();
  for (let index = 0; index < 100; index++) {
    x.add(index).dispose();
    tj.tidy(() => void x.add(1).mul(2));
    step();
  }
  const after = tj.memory();
  assert.equal(after.spilledBytes, before.spilledBytes);
  assert.ok(after.residentBytes - before.residentBytes < 1 << 16);
  assert.equal(total.value.max().item(), 101);
});

test('tensors that are evicted come back intact, small and large', () => {
  const sizes = Array.from({ length: 40 }, (_, index) => [3, 70, 1 << 16][index % 3]);
  const kept = sizes.map((size, index) => tj.full([size], index));
  const held = kept[2].data();
  const filler = tj.zeros([1 << 20]);
  for (let index = 0; index < 40; index++) filler.add(1);
  assert.ok(tj.memory().spilledBytes > 0);
  kept.forEach((t, index) => {
    assert.deepEqual(t.data(), new Float32Array(sizes[index]).fill(index));
    assert.equal(t.sum().item(), sizes[index] * index);
  });
  assert.ok(tj.memory().reloadedBytes > 0);
  assert.deepEqual(held, new Float32Array(1 << 16).fill(2));
});

test('a synchronous loop that drops 10 GB of results stays under 600 MB', async () => {
  const [last, peak] = await alone((tj) => {
    const f = tj.jit((x, w) => x.add(w));
    const w = tj.ones([1 << 20]);
    let x = tj.zeros([1 << 20]);
    for (let index = 0; index < 2500; index++) x = f(x, w);
    return x.min().item();
  });
  assert.equal(last, 2500);
  assert.ok(peak < 600, `${peak} MB`);
});

test('millions of dropped small results leave nothing behind', async () => {
  const [last, peak] = await alone((tj) => {
    let x = tj.zeros([60]);
    for (let index = 0; index < 3e6; index++) x = x.add(1);
    return x.min().item();
  });
  assert.equal(last, 3e6);
  assert.ok(peak < 400, `${peak} MB`);
});

test('past 2 GiB of heap data is intact, and what cannot fit is a clear error', async () => {
  const [heapBytes] = await alone((tj, assert) => {
    const small = tj.tensor([1, 2, 3]);
    const held = small.data();
    const fill = tj.jit((x, sizes) => sizes.map((size, at) => x.sum().add(at).broadcastTo([size])));
    assert.throws(() => fill(small, [4e8, 4e8, 4e8]), { name: 'LimitError', message: /batches/ });
    assert.throws(() => tj.zeros([2 ** 30]), tj.LimitError);
    const [first, second, high] = fill(small, [2.7e8, 2.7e8, 1e7]);
    first.dispose();
    second.dispose();
    assert.deepEqual([high.data().at(-1), high.min().item()], [8, 8]);
    assert.deepEqual(
      [small.mul(2).toArray(), [...held]],
      [
        [2, 4, 6],
        [1, 2, 3],
      ],
    );
    return tj.memory().heapBytes;
  });
  assert.ok(heapBytes > 2 ** 31);
});
