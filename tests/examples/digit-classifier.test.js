import assert from 'node:assert/strict';
import { test } from 'node:test';
import { loadDigits } from '../../examples/digits/load.js';
import { trainClassifier } from '../../examples/digits/train.js';

test('the classifier gets at least 95% of held-out digits right', async () => {
  const score = await trainClassifier(loadDigits(), { epochs: 3 });
  assert.ok(score >= 0.95, `${score}`);
});
