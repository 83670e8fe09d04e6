import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withPage } from './chromium.js';
import { outcomeInFirefox } from './firefox.js';
import { blankPage, crossOriginIsolation } from './server.js';

async function squareOnWorkers() {
  const tj = await import('treejit');
  const { barrier, mapToDevice, pmap, workers } = await import('treejit/parallel');
  const devices = await workers(2);
  const x = await mapToDevice(tj.tensor([1, 2, 3]), devices);
  const square = pmap((shard, scale) => shard.square().mul(scale));
  const squares = (await square(x, tj.scalar(2))).toArray();
  await barrier(devices);
  const interrupted = square(x, tj.scalar(2)).catch((error) => error.name);
  devices.dispose();
  return [squares, await interrupted];
}

const outcomeUnder = (headers) => withPage((page) => page.evaluate(squareOnWorkers), { headers });
const expected = [[2, 8, 18], 'DeviceError'];

test('workers serve any page', async () => {
  assert.deepEqual(await outcomeUnder({}), expected);
  assert.deepEqual(await outcomeUnder(crossOriginIsolation), expected);
  const page = `${blankPage}<script type="module">
    globalThis.outcome = await (${squareOnWorkers})();</script>`;
  assert.deepEqual(await outcomeInFirefox(page), expected);
});

test('a policy that forbids workers is named', async () => {
  await assert.rejects(
    outcomeUnder({ 'Content-Security-Policy': "worker-src 'none'" }),
    /must allow 'worker-src blob:'/,
  );
});
