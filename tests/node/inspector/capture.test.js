import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { capture, inspect, record } from 'treejit/inspector';
import { saved, treejit } from '../../fixtures/command.js';

/** Reads a part of a capture by the safetensors specification alone. */
function partOf(bytes, name) {
  const file = Buffer.from(bytes);
  const start = 8 + file.readUInt32LE(0);
  const [from, to] = JSON.parse(file.subarray(8, start))[name].data_offsets;
  return file.subarray(start + from, start + to);
}

const activityNow = async () => JSON.parse(partOf(await capture(), 'activity.json'));
const named = ({ functions }, name) => functions.find((each) => each.name === name);

function shown(bytes) {
  const { stdout, stderr } = treejit('show', saved('test.treejit', bytes));
  assert.equal(stderr, '');
  return stdout;
}

test('a capture has the history from before it, evicted traces too', async () => {
  const scale = tj.jit((x, { factor }) => x.mul(factor), { name: 'scale', maxTraces: 2 });
  for (const factor of [2, 3, 3, 4]) scale(tj.ones([3]), { factor });
  const activity = await activityNow();
  const { id, calls, hits, evictions, traces } = named(activity, 'scale');
  assert.deepEqual([calls, hits, evictions], [4, 1, 1]);
  assert.deepEqual(
    traces.map(({ isCached }) => isCached),
    [false, true, true],
  );
  assert.deepEqual(traces[1].reasons, ['args[1].factor changed from 2 to 3']);
  assert.deepEqual(traces[1].signature, [
    { path: 'args[0]', text: 'float32[3]' },
    { path: 'args[1].factor', text: '3' },
  ]);
  assert.match(traces[1].site, /capture\.test\.js:\d+:\d+$/);
  assert.ok(traces[1].start > 0 && traces[1].start < performance.now());
  const programs = activity.programs.filter((program) => program.function === id);
  assert.deepEqual(
    programs.map(({ trace }) => trace),
    [2, 3],
  );
  assert.equal(programs[0].nodes[programs[0].outputs[0]].op, 'mul');
  assert.match(programs[0].kernels[0].code, /f32x4\.mul/);
});

test('calls are timed only while recording, and only the latest are kept', async () => {
  const negate = tj.jit((x) => x.neg(), { name: 'negate' });
  const x = tj.ones([2]);
  negate(x);
  assert.deepEqual((await activityNow()).calls, []);
  const stop = record();
  for (let count = 0; count < 10_000; count++) negate(x);
  stop();
  negate(x);
  const activity = await activityNow();
  assert.equal(named(activity, 'negate').traces[0].timedRuns, 10_000);
  assert.ok(activity.calls.length >= 2048 && activity.calls.length <= 4096);
  assert.ok(activity.heap.length > 0 && activity.heap.length <= 4096);
});

test('a function that is jitted anew at one place is flagged', async () => {
  for (let count = 0; count < 12; count++) tj.jit((x) => x.exp(), { name: 'anew' })(tj.ones([2]));
  assert.match(shown(await capture()), /jitted anew 12 times at .*capture\.test\.js/);
});

test('a value keeps its written order, its bytes, and every kind of leaf', async () => {
  const gone = tj.ones([1]);
  gone.dispose();
  const bytes = Uint8Array.of(1, 2, 3);
  const pending = capture({
    z: bytes,
    half: tj.ones([2, 0]).astype('bfloat16'),
    a: new Map([[7, [undefined, 5n, -0, 'lone \uD800']]]),
    state: tj.variable(tj.zeros([2])),
    gone,
  });
  bytes.fill(0);
  const file = await pending;
  const [{ leaves }] = JSON.parse(partOf(file, 'values.json'));
  assert.deepEqual([...partOf(file, leaves[0].tensor)], [1, 2, 3]);
  const report = shown(file);
  assert.match(
    report,
    /z: uint8\[3\]\n {2}half: bfloat16\[2, 0\]\n {2}a: Map of 1\n {4}7: array of 4/,
  );
  assert.match(report, /0: undefined\n +1: 5n\n +2: -0\n +3: "lone /);
  assert.match(report, /state: float32\[2\]\n {2}gone: unreadable: .*dispose/);
});

test('any text in a name or an argument survives', async () => {
  const echo = tj.jit((x) => x, { name: 'q"\\\t\uD800é' });
  echo({ '\uDC00\u2028': 'a\nb' });
  assert.match(shown(await capture()), /^q"\\.*é: 1 call, 1 trace$/m);
});

test('inspect() without a page points to capture()', () =>
  assert.rejects(inspect(), /await capture\(\)/));
