// How often a warm call enters the core. Each entry besides running the code is overhead.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { crossingsOf } from '../support/count-crossings.js';

test('a warm call enters the core only to run its code, also when sizes alternate', () => {
  const batches = [3, 5, 70].map((rows) => tj.ones([rows, 4]));
  const layer = tj.jit(({ x, scale }) => ({ y: x.mul(scale).tanh() }));
  const calls = {
    'two tensors': (x) => x.add(x),
    'a number': (x) => x.mul(x.shape[0] + 0.25),
    options: (x) => x.sum(1, { keepDims: true }),
    jitted: (x) => layer({ x, scale: 2 }),
  };
  for (const [name, call] of Object.entries(calls)) {
    const round = () => batches.forEach(call);
    round();
    round();
    assert.deepEqual(crossingsOf(round), { runSlot: batches.length }, name);
  }
});
