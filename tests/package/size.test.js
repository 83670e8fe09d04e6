import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mainEntrySizes } from '../../bench/size.js';

// Just above today's size, so that growth is a decision. The aim is lower: see docs/performance.md.
const ceilingKilobytes = 295;

test('the main entry has not grown', async () => {
  const { browserBundle } = await mainEntrySizes();
  assert.ok(browserBundle < ceilingKilobytes, `${browserBundle} KB gzipped`);
});

test('minifying leaves the names of exported classes and functions', async () => {
  const tj = await import('../../dist/node/index.js');
  const misnamed = Object.entries(tj).filter(
    ([name, value]) => typeof value === 'function' && !value.name.endsWith(name),
  );
  assert.deepEqual(misnamed, []);
});
