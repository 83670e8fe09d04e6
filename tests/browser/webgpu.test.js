import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withPage } from './chromium.js';

test('a page loads the WebGPU code only when asked, and trains on navigator.gpu', async () => {
  const { scripts, weights, sorted } = await withPage((page) =>
    page.evaluate(async () => {
      const tj = await import('treejit');
      const scriptCount = () => performance.getEntriesByType('resource').length;
      const before = scriptCount();
      const gpu = await tj.webgpu();

      const x = tj.eye(40).to(gpu);
      const target = tj.arange(1600).reshape([40, 40]).astype('float32').div(1600);
      const w = tj.variable(tj.zeros([40, 40]).to(gpu));
      const loss = (value) => x.matmul(value).sub(target).square().sum();
      const step = tj.jit(() => w.assign(w.value.sub(tj.grad(loss)(w.value).mul(0.25))));
      for (let turn = 0; turn < 25; turn++) step();
      return {
        scripts: scriptCount() - before,
        weights: Array.from(await w.value.read()),
        sorted: Array.from(await tj.tensor([3, NaN, -Infinity, 1]).to(gpu).sort().read()),
      };
    }),
  );
  assert.ok(scripts > 0);
  assert.equal(weights.length, 1600);
  assert.ok(weights.every((weight, index) => Math.abs(weight - index / 1600) < 1e-6));
  assert.deepEqual(sorted, [-Infinity, 1, 3, NaN]);
});

test('finish reports a device that the page has lost', async () => {
  const message = await withPage((page) =>
    page.evaluate(async () => {
      const tj = await import('treejit');
      const { prototype } = globalThis.GPUAdapter;
      const { requestDevice } = prototype;
      let device;
      prototype.requestDevice = async function (descriptor) {
        return (device = await requestDevice.call(this, descriptor));
      };
      const gpu = await tj.webgpu();
      tj.ones([4]).to(gpu).neg();
      device.destroy();
      return gpu.finish().catch((error) => error.message);
    }),
  );
  assert.match(message, /was lost/);
});
