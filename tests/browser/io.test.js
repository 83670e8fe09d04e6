import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withPage } from './chromium.js';

test('a page saves, loads and restores a tree', async () => {
  const found = await withPage((page) =>
    page.evaluate(async () => {
      const tj = await import('treejit');
      const { load, restore, save } = await import('treejit/io');
      const { Renamer } = await import('treejit/util');
      const file = new Blob([await save({ old: [tj.tensor([1, 2])] }, { format: 'npz' })]);
      const renamer = new Renamer({ old: 'layers' });
      return restore({ layers: [tj.zeros([2])] }, await load(file), {
        renamer,
      }).layers[0].toArray();
    }),
  );
  assert.deepEqual(found, [1, 2]);
});

test('a Variable on a GPU is saved from there and restored to there', async () => {
  const found = await withPage((page) =>
    page.evaluate(async () => {
      const tj = await import('treejit');
      const { load, restore, save } = await import('treejit/io');
      const gpu = await tj.webgpu();
      const w = tj.variable(tj.tensor([1, 2]).to(gpu));
      const saving = save({ w });
      w.assign(w.value.mul(10));
      restore({ w }, await load(await saving));
      return [w.value.device === gpu, ...(await w.value.read())];
    }),
  );
  assert.deepEqual(found, [true, 1, 2]);
});
