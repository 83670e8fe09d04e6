import assert from 'node:assert/strict';
import { test } from 'node:test';
import { load, save } from 'treejit/io';

const peak = () => process.resourceUsage().maxRSS * 1024;

test('saving and loading each take little more memory than their result', async () => {
  await load(await save({}));
  const weights = new Float32Array(25e6).fill(1.5);
  const before = peak();
  const file = await save({ weights });
  const afterSaving = peak();
  const loaded = await load(file);
  assert.ok(afterSaving - before < 1.5 * weights.byteLength);
  assert.ok(peak() - afterSaving < 1.5 * weights.byteLength);
  assert.deepEqual(loaded.weights.shape, [25e6]);
});
