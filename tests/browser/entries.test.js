import assert from 'node:assert/strict';
import { test } from 'node:test';
import { withPage } from './chromium.js';

test('a page gets the same names as Node', async () => {
  const names = await withPage((page) =>
    page.evaluate(async () => Object.keys(await import('treejit'))),
  );
  assert.deepEqual(names, Object.keys(await import('treejit')));
});
