import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadDigits } from '../../examples/digits/load.js';
import { compareUploads } from '../../examples/federated/compare.js';

test('4-bit updates take 6 times fewer bytes, and cost less than a point', async () => {
  const { plain, encoded, saving, picture } = await compareUploads(loadDigits(), { rounds: 8 });
  assert.ok(plain >= 90, `${plain}`);
  assert.ok(Math.abs(encoded - plain) <= 1, `${encoded} against ${plain}`);
  assert.ok(saving >= 6, `${saving}`);
  assert.equal(picture.match(/<polyline/g).length, 4);
});
