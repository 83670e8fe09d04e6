import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withPage } from './chromium.js';
import { outcomeInFirefox } from './firefox.js';
import { blankPage, crossOriginIsolation } from './server.js';

// Gives the number of threads, and the kernels whose results differ from those of one thread.
async function compareWithOneThread() {
  const tj = await import('treejit');
  const { setThreads } = await import('treejit/parallel');
  const { isSame, largeKernels, resultWithHelp } = await import('/tests/support/large-kernels.js');
  await setThreads(1);
  const { 'colliding sums': _, ...kernels } = largeKernels(tj);
  const alone = tj.nest.map((run) => run(), kernels);
  const threads = await setThreads(2);
  const differing = Object.entries(kernels)
    .filter(([name, run]) => !isSame(threads > 1 ? resultWithHelp(run) : run(), alone[name]))
    .map(([name]) => name);
  return { threads, differing };
}

const comparedUnder = (headers) =>
  withPage((page) => page.evaluate(compareWithOneThread), { headers });

test('an isolated page has threads, in Chromium and in Firefox', async () => {
  const expected = { threads: 2, differing: [] };
  assert.deepEqual(await comparedUnder(crossOriginIsolation), expected);
  const page = `${blankPage}<script type="module">
    globalThis.outcome = await (${compareWithOneThread})();</script>`;
  assert.deepEqual(await outcomeInFirefox(page, { headers: crossOriginIsolation }), expected);
});

test('a page has one thread if it is not isolated, or forbids workers', async () => {
  const policy = { ...crossOriginIsolation, 'Content-Security-Policy': "worker-src 'none'" };
  for (const headers of [{}, policy]) {
    assert.deepEqual(await comparedUnder(headers), { threads: 1, differing: [] });
  }
});

async function useSharedMemory() {
  const tj = await import('treejit');
  const { load, save } = await import('treejit/io');
  const { capture } = await import('treejit/inspector');
  const { wasHelped } = await import('/tests/support/large-kernels.js');
  const large = tj.ones([2 ** 22]);
  const isAlone = navigator.hardwareConcurrency === 1;
  while (!isAlone && !wasHelped(() => large.exp().dispose())) {
    await new Promise((resolve) => setTimeout(resolve));
  }

  const x = tj.arange(100).astype('float32');
  const message = await Promise.try(() => x.add(tj.ones([3]))).catch((error) => error.message);
  const gpu = await tj.webgpu();
  return {
    isOwnBuffer: x.data().buffer instanceof ArrayBuffer,
    namesSizes: message.includes('100'),
    loaded: (await load(await save({ x }))).x.sum().item(),
    captured: (await load(new Blob([await capture({ x })]))) instanceof Object,
    fromGpu: (await x.to(gpu).sum().read())[0],
  };
}

test('an isolated page starts its pool by itself, and all else works on shared memory', async () => {
  assert.deepEqual(
    await withPage((page) => page.evaluate(useSharedMemory), { headers: crossOriginIsolation }),
    { isOwnBuffer: true, namesSizes: true, loaded: 4950, captured: true, fromGpu: 4950 },
  );
});
