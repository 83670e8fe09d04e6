import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import * as tj from 'treejit';
import { setThreads } from 'treejit/parallel';
import { isSame, largeKernels, resultWithHelp, wasHelped } from '../../support/large-kernels.js';

await setThreads(1);
const kernels = largeKernels(tj);
const alone = tj.nest.map((run) => run(), kernels);

async function freshHelper() {
  await setThreads(1);
  const [[helper]] = await Promise.all([once(process, 'worker'), setThreads(2)]);
  return helper;
}

function outputOf(code) {
  const imports = `import * as tj from 'treejit';
    import { setThreads } from 'treejit/parallel';
    import { resultWithHelp } from './tests/support/large-kernels.js';`;
  const args = ['--input-type=module', '--eval', imports + code];
  return execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 90_000 }).trim();
}

for (const count of [2, 3]) {
  test(`${count} threads give the bits that one gives`, async () => {
    assert.equal(await setThreads(count), count);
    for (const [name, run] of Object.entries(kernels)) {
      const result = name === 'colliding sums' ? run() : resultWithHelp(run);
      assert.ok(isSame(result, alone[name]), name);
    }
  });
}

test('a small call never meets the pool', async (t) => {
  await setThreads(2);
  const f = tj.jit((x) => x.matmul(x).tanh().sum());
  const notify = t.mock.method(Atomics, 'notify');
  for (let turn = 0; turn < 10; turn++) assert.equal(f(tj.ones([32, 32])).item(), 1024);
  assert.equal(notify.mock.callCount(), 0);
});

test('helpers follow kernels that come and go, and memory that grows', async (t) => {
  t.mock.method(console, 'warn', () => {});
  await setThreads(2);
  const passing = tj.jit((x) => x.neg().sum(), { dynamic: 'never', maxTraces: 1 });
  for (let round = 1; round <= 4; round++) {
    for (let size = 1; size <= 150; size++) passing(tj.ones([150 * round + size])).dispose();
    const x = tj.full([round * 2 ** 22], round);
    const f = tj.jit((x) => [x.add(x), x.mul(x), x.neg(), x.sub(1)][round - 1].max());
    assert.equal(
      resultWithHelp(() => f(x).item()),
      [2, 4, -3, 3][round - 1],
    );
  }
});

test('a helper that has died is not waited for, and can be replaced', async () => {
  const helper = await freshHelper();
  const stopped = helper.terminate();
  assert.ok(isSame(kernels.matmul(), alone.matmul));
  await stopped;
  assert.equal(wasHelped(kernels.softmax), false);
  assert.equal(await setThreads(2), 2);
  assert.ok(isSame(resultWithHelp(kernels.softmax), alone.softmax));
});

test('the chunk of a helper that dies at work is run again', async () => {
  const x = tj.random.normal(tj.random.key(0), [2, 100_000]);
  await setThreads(1);
  const expected = tj.sort(x).data();
  const helper = await freshHelper();
  let stopped;
  for (let turn = 0; !stopped; turn++) {
    assert.ok(turn < 1000, 'The helper was never found at work.');
    wasHelped(
      () => assert.ok(isSame(tj.sort(x).data(), expected)),
      () => (stopped ??= helper.terminate()),
    );
  }
  await stopped;
});

test('by default, a script that never yields gets help, and still exits', () => {
  const code = `const x = tj.ones([2 ** 21]);
    const run = () => tj.tidy(() => x.exp().log().round().sum().item());
    console.log(${availableParallelism() > 1 ? 'resultWithHelp(run)' : 'run()'});`;
  assert.equal(outputOf(code), String(2 ** 21));
});

test('a little work starts no thread, and setThreads keeps Node alive only while it waits', () => {
  const code = `let started = 0;
    process.on('worker', () => started++);
    tj.ones([2 ** 20]).exp().sum().item();
    await new Promise(setImmediate);
    console.log(started, await setThreads(3), started);`;
  assert.equal(outputOf(code), '0 3 2');
});

test('data at any offset reaches shared memory whole', () => {
  const values = Float32Array.from({ length: 40_000 }, (_, index) => index).subarray(1);
  assert.deepEqual(tj.tensor(values).data(), values);
  const bytes = Uint8Array.from(values).subarray(3);
  assert.deepEqual(tj.tensor(bytes).data(), bytes);
});

test('setThreads refuses what is no count', async () => {
  for (const count of [0, 1.5, 65, NaN, '2', undefined]) {
    await assert.rejects(setThreads(count), { name: 'ValueError', message: /from 1 to 64/ });
  }
});
