// Mixed calls, with evictions and failures, end in flat memory. SOAK_CALLS sets how many.
import assert from 'node:assert/strict';
import process from 'node:process';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import * as tj from 'treejit';

const calls = Number(process.env.SOAK_CALLS ?? 40_000);

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

async function megabytesInUse() {
  for (let pass = 0; pass < 3; pass++) {
    collect();
    await new Promise((resolve) => setTimeout(resolve));
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return { host: (heapUsed + arrayBuffers) / 2 ** 20, wasm: tj.memory().heapBytes / 2 ** 20 };
}

const params = { w: tj.ones([4, 4]), b: tj.ones([4]) };
const total = tj.variable(0);
const predict = tj.jit(({ w, b }, x) => x.matmul(w).add(b).sum());
const scaled = tj.jit((x, { factor }) => x.mul(factor).sum(), { maxTraces: 4 });
const count = tj.jit(() => total.assign(total.value.add(1).remainder(1000)));
const running = tj.jit((x) => tj.scan((sum, row) => [sum.add(row.sum()), null], 0, x)[0]);
const checked = tj.jit((x) => x, { signature: [tj.spec([null, 5])] });
const failing = tj.jit((x) => x.exp().item());

const common = [
  (x, rows) => assert.equal(predict(params, x).item(), 20 * rows),
  (x, rows) => assert.equal(running(x).item(), 4 * rows),
  (x, rows, turn) =>
    assert.equal(
      x
        .mul(turn % 999)
        .sum()
        .item(),
      4 * rows * (turn % 999),
    ),
  (x) => tj.tidy(() => tj.nest.map((leaf) => leaf.add(x.sum()), params)),
  () => count(),
];
const rare = [
  (x, rows, turn) => assert.equal(scaled(x, { factor: turn }).dtype, 'float32'),
  (x, rows) => {
    const once = tj.jit(() => x.add(total.value).mul(0).add(1).sum());
    assert.equal(once().item(), 4 * rows);
    // Left alone, such traces would take a long run to fill the cache that all functions share.
    once.clear();
  },
  (x, rows) => assert.equal(tj.grad(predict)(params, x).b.sum().item(), 4 * rows),
  (x) => assert.throws(() => failing(x), tj.TraceError),
  (x) => assert.throws(() => checked(x), tj.ShapeError),
  (x) => assert.throws(() => predict({ ...params, w: tj.ones([5, 4]) }, x), tj.ShapeError),
  (x) => assert.throws(() => tj.nest.map(tj.add, params, [x]), tj.StructureError),
];

function run(start, end) {
  for (let turn = start; turn < end; turn++) {
    const rows = 1 + (turn % 97);
    const choices = turn % 11 === 0 ? rare : common;
    choices[turn % choices.length](tj.ones([rows, 4]), rows, turn);
  }
}

test('a long mixed run ends in flat memory', async (context) => {
  context.mock.method(console, 'warn', () => {});
  // Short-lived functions fill the core's list of functions, which is bounded but long.
  for (let made = 0; made < 4500; made++) tj.jit(() => params.b)();
  run(0, calls / 2);
  const before = await megabytesInUse();
  run(calls / 2, calls);
  const after = await megabytesInUse();
  context.diagnostic(JSON.stringify({ before, after }));
  assert.ok(scaled.stats().evictions > 100);
  assert.ok(after.host - before.host < 1, 'JavaScript memory grew');
  assert.ok(after.wasm <= before.wasm, 'WebAssembly memory grew');
});
