import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkResults } from '../../bench/measure.js';

test('the benchmark accepts rounding, and refuses wrong, missing and NaN results', () => {
  const expected = [[1, 2]];
  checkResults([[1, 2.000001]], expected);
  assert.throws(() => checkResults([[1, 2.01]], expected), /has 2.01 at 1, not 2/);
  assert.throws(() => checkResults([[NaN, 2]], expected), /has NaN at 0/);
  assert.throws(() => checkResults([[1]], expected), /wrong sizes/);
  assert.throws(() => checkResults([], expected), /wrong sizes/);
});
