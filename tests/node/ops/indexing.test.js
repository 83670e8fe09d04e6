import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

/** The positions that Python's slice takes from a list of `size`. */
function positions(size, start, stop, step) {
  const within = (bound, low, high) =>
    Math.min(Math.max(bound < 0 ? bound + size : bound, low), high);
  const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
  const first = start === null ? (step > 0 ? low : high) : within(start, low, high);
  const end = stop === null ? (step > 0 ? high : low) : within(stop, low, high);
  const taken = [];
  for (let at = first; step > 0 ? at < end : at > end; at += step) taken.push(at);
  return taken;
}

test('slices and their gradients are right at every size, whichever came first', () => {
  const bounds = [null, 0, 2, -1, -4, 9];
  for (const [start, stop, step] of bounds.flatMap((a) =>
    bounds.flatMap((b) => [1, 3, -1, -2].map((c) => [a, b, c])),
  )) {
    const text = `${start ?? ''}:${stop ?? ''}:${step}`;
    const both = (x) => [x.get(text), tj.grad((y) => y.get(text).sum())(x)];
    const traced = tj.jit(both, { dynamic: 'batch', compile: false });
    for (const size of [5, 0, 1, 12, 3, 2]) {
      const taken = positions(size, start, stop, step);
      const marks = Array.from({ length: size }, (_, at) => Number(taken.includes(at)));
      const found = traced(tj.arange(0, size, 1, 'float32')).map((each) => each.toArray());
      assert.deepEqual(found, [taken, marks], `${text} of ${size}`);
    }
  }
});

test('windows follow symbolic spatial sizes', () => {
  const filters = tj.random.normal(tj.random.key(0), [3, 2, 2]);
  for (const options of [{}, { stride: 2 }, { stride: 3, dilation: 2, padding: 'VALID' }]) {
    const loss = (x) =>
      tj.nn
        .maxPool(tj.nn.conv(x.expandDims(0), filters, options), 2)
        .square()
        .sum();
    const traced = tj.jit(tj.grad(loss), { dynamic: 'batch' });
    for (const size of [16, 11, 7, 2, 1, 0, 23]) {
      const x = tj.random.normal(tj.random.key(size), [size, 2]);
      const fixed = tj.jit(tj.grad(loss), { dynamic: 'never' })(x);
      assert.ok(
        traced(x).sub(fixed).abs().less(1e-4).all().item(),
        `${JSON.stringify(options)} at ${size}`,
      );
    }
  }
});

test('searchsorted and running products follow a growing size', () => {
  const search = tj.jit((sorted) => sorted.searchsorted(sorted.add(0.5)), { dynamic: 'batch' });
  const slope = tj.jit(
    tj.grad((x) => x.cumulativeProd().sum()),
    { dynamic: 'batch' },
  );
  for (const size of [3, 255, 256, 257, 1000, 0]) {
    assert.deepEqual(
      search(tj.arange(size)).toArray(),
      Array.from({ length: size }, (_, at) => at + 1),
    );
    assert.deepEqual(
      slope(tj.ones([size])).toArray(),
      Array.from({ length: size }, (_, at) => size - at),
    );
  }
});
