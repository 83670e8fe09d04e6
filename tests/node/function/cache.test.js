// Bounds, reasons and warnings.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.tensor([1, 2]);

test('a static’s reason is one line, with its cure below', () => {
  const f = tj.jit(({ rate }, t) => t.mul(rate), { name: 'step' });
  f({ rate: 0.5 }, x);
  f({ rate: 0.25 }, x);
  f({ rate: 0.25, extra: 1 }, x);
  f({ rate: 0.25, extra: 1 }, x.astype('float64'));
  const lines = f.explain().split('\n');
  assert.deepEqual(
    lines.filter((line) => line.includes('#')),
    [
      '  #1 first call',
      '  #2 args[0].rate changed from 0.5 to 0.25',
      '  #3 args[0].extra was added',
      '  #4 args[1] changed from float32[2] to float64[2]',
    ],
  );
  assert.match(lines[3], /tj\.scalar/);
});

test('the least recently used trace goes first', () => {
  const f = tj.jit((t, n) => t.add(n), { maxTraces: 2 });
  for (const n of [1, 2, 1, 3, 1, 2]) assert.deepEqual(f(x, n).toArray(), [1 + n, 2 + n]);
  assert.deepEqual(f.stats(), { calls: 6, hits: 2, traces: 4, compiles: 4, evictions: 2, size: 2 });
  assert.match(f.explain(), /#4 trace #2 would have served, but it was evicted/);
});

test('clear makes the next call see the closure again', () => {
  let scale = 2;
  const f = tj.jit((t) => t.mul(scale), { compile: false });
  f(x);
  scale = 3;
  f.clear();
  assert.equal(f.stats().size, 0);
  assert.deepEqual(f(x).toArray(), [3, 6]);
  assert.deepEqual([f.stats().traces, f.stats().compiles], [2, 0]);
});

test('100,000 static values keep memory bounded, and warn once', (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const f = tj.jit((state, step) => state.add(step));
  const one = tj.scalar(1);
  let settled;
  for (let step = 0; step < 100_000; step++) {
    assert.equal(f(one, step).item(), step + 1);
    if (step === 5000) settled = tj.memory().heapBytes;
  }
  assert.equal(tj.memory().heapBytes, settled);
  assert.equal(f.stats().size, 64);
  assert.ok(f.explain().length < 10_000);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /cache\.test\.js.*args\[1\] changed.*tj\.scalar/);
});

test('100,000 short-lived functions do too, and an older one still works', (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const older = tj.jit((value) => value.mul(3));
  older(x);
  const one = tj.scalar(1);
  let settled;
  for (let step = 0; step < 100_000; step++) {
    assert.equal(
      tj
        .jit((value) => value.add(step))(one)
        .item(),
      step + 1,
    );
    if (step === 6000) settled = tj.memory().heapBytes;
  }
  assert.ok(tj.memory().heapBytes <= settled * 1.25);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /jitted anew.*cache\.test\.js/);
  assert.deepEqual(older(x).toArray(), [3, 6]);
  assert.deepEqual(older.stats(), {
    calls: 2,
    hits: 0,
    traces: 2,
    compiles: 2,
    evictions: 1,
    size: 1,
  });
});

test('more sizes than there are slots for bound programs', () => {
  const f = tj.jit((n) => tj.ones([n]).sum(), { dynamic: 'batch' });
  const zero = tj.ones([0]).dim(0);
  for (let n = 0; n < 18_000; n++) {
    assert.equal(f(zero.add(n % 9000)).item(), n % 9000);
    assert.equal(x.sum().item(), 3);
  }
  assert.equal(f.stats().traces, 1);
});

test('options are checked', () => {
  const identity = (value) => value;
  assert.throws(() => tj.jit(1), /expected a function/);
  assert.throws(() => tj.jit(identity, { dynamic: true }), { path: 'options.dynamic' });
  assert.throws(() => tj.jit(identity, { maxTraces: 0 }), { path: 'options.maxTraces' });
  assert.throws(() => tj.jit(identity, { staticArgnums: [] }), /no such option/);
  assert.throws(() => tj.jit(identity, { signature: [x] }), { path: 'options.signature[0]' });
});
