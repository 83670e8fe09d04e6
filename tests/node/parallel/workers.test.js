import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { after, test } from 'node:test';
import * as tj from 'treejit';
import { barrier, mapToDevice, pmap, workers } from 'treejit/parallel';

const devices = await workers(3);
after(() => devices.dispose());

const range = (count) => Array.from({ length: count }, (_, index) => index);
const numbers = (count) => tj.tensor(range(count));
const total = pmap((x) => x.sum(), { combine: 'sum' });
const sumOf = async (key, group = devices) =>
  (await group.memory()).reduce((sum, use) => sum + use[key], 0);

test('a tree is cut along axis 0, unevenly if need be, and comes back whole', async () => {
  const x = numbers(14).reshape([7, 2]);
  const scale = tj.scalar(2);
  const tree = { x, ids: [BigInt64Array.of(5n, 6n, 7n).subarray(1)], scale, label: 'a' };
  const sharded = await mapToDevice(tree, devices);
  assert.equal(String(sharded.x), 'Sharded(float32[7, 2], rows 3 + 2 + 2)');
  assert.deepEqual(sharded.ids[0].sizes, [1, 1, 0]);
  assert.deepEqual([sharded.scale, sharded.label], [scale, 'a']);
  assert.deepEqual((await sharded.x.toCpu()).toArray(), x.toArray());
  assert.deepEqual((await sharded.ids[0].toCpu()).toArray(), [6n, 7n]);
});

test('every dtype travels intact', async () => {
  for (const dtype of ['bool', 'uint8', 'int16', 'float16', 'bfloat16', 'float64', 'complex64']) {
    const x = numbers(5).astype(dtype);
    const back = await pmap((shard) => shard)(await mapToDevice(x, devices));
    assert.deepEqual([back.dtype, back.toArray()], [dtype, x.toArray()]);
  }
});

test('results are concatenated or summed, and other arguments reach every worker', async () => {
  const x = await mapToDevice(numbers(8), devices);
  const f = (shard, { offset, power }, weights) => ({
    each: shard.pow(power).add(offset),
    sum: shard.sum().mul(weights.sum()),
    power,
  });
  const args = [x, { offset: tj.scalar(1), power: 2 }, Float32Array.of(4, 6)];
  const { each, sum, power } = await pmap(f)(...args);
  assert.deepEqual(
    [each.toArray(), sum.toArray(), power],
    [range(8).map((k) => k * k + 1), [30, 120, 130], 2],
  );
  const sums = await pmap((...all) => [f(...all).sum], { combine: 'sum' })(...args);
  assert.equal(sums[0].item(), 280);
});

test('a worker with no rows adds nothing', async () => {
  const x = await mapToDevice(tj.tensor([4]), devices);
  assert.equal((await total(x)).item(), 4);
  assert.deepEqual((await pmap((shard) => shard.neg())(x)).toArray(), [-4]);
});

test('parts are made one at a time, and may differ only in their rows', async () => {
  const x = await mapToDevice(async (worker) => ({ values: numbers(1 + 10 * worker) }), devices);
  assert.deepEqual(x.values.sizes, [1, 11, 21]);
  assert.equal((await total(x.values)).item(), 55 + 210);

  const before = await sumOf('shardBytes');
  const faults = [
    [(worker) => tj.ones([2, 1 + worker]), { name: 'ShapeError', path: 'parts[1]' }],
    [(worker) => [tj.ones([2], worker ? 'int32' : 'float32')], { name: 'DTypeError' }],
    [(worker) => ({ x: tj.ones([2]), worker }), { name: 'ValueError', path: 'parts[1].worker' }],
    [(worker) => ({ [worker]: tj.ones([2]) }), { name: 'StructureError' }],
  ];
  for (const [partFor, error] of faults) await assert.rejects(mapToDevice(partFor, devices), error);
  assert.ok((await sumOf('shardBytes')) <= before);
});

test('classes, functions, captured tensors and live Variables work as in jit', async () => {
  class Pair {
    constructor(first, second) {
      Object.assign(this, { first, second });
    }
  }
  tj.nest.register(Pair, {
    flatten: ({ first, second }) => [[first, second], null],
    unflatten: (_, children) => new Pair(...children),
  });
  const [table, gain, bias] = [tj.tensor([1, 2]), tj.variable(1), tj.variable(0)];
  const f = pmap(
    ({ first, second }, op, passed) =>
      new Pair(op(first).sum().mul(table).mul(gain.value), second.add(passed.value).sum()),
    { combine: 'sum' },
  );
  const pair = await mapToDevice(new Pair(numbers(4), numbers(5)), devices);
  for (const value of [1, 3]) {
    gain.assign(value);
    bias.assign(value);
    const result = await f(pair, tj.neg, bias);
    assert.ok(result instanceof Pair);
    assert.deepEqual(
      [result.first.toArray(), result.second.item()],
      [[-6 * value, -12 * value], 10 + 5 * value],
    );
  }
});

test('a function that reads its size gets that of each shard', async () => {
  const x = await mapToDevice(numbers(8), devices);
  assert.deepEqual((await pmap((shard) => tj.scalar(shard.shape[0]))(x)).toArray(), [3, 3, 2]);
  await assert.rejects(pmap((shard) => shard.shape[0])(x), /another value/);
});

test('a trace is sent once, serves other sizes, and leaves nothing behind', async () => {
  const own = await workers(2);
  let traces = 0;
  const f = pmap((x, w) => (traces++, x.mul(w).exp()));
  const w = tj.scalar(0);
  for (let rows = 1000; rows < 1040; rows++) {
    const x = await mapToDevice(numbers(rows), own);
    assert.equal(await sumOf('shardBytes', own), 4 * rows);
    const result = f(x, w);
    x.dispose();
    assert.equal((await result).sum().item(), rows);
  }
  assert.ok(traces <= 2, f.explain());
  assert.ok((await sumOf('functions', own)) <= 4);
  assert.equal(await sumOf('shardBytes', own), 0);
  assert.ok((await sumOf('residentBytes', own)) <= 2048);
  own.dispose();
});

test('a barrier waits for all that was asked before it', async () => {
  await barrier();
  const x = await mapToDevice(tj.ones([300, 100]), devices);
  const f = pmap((shard) => shard.matmul(shard.transpose()).sum());
  for (const wait of [() => barrier(devices), () => barrier()]) {
    let finished = 0;
    for (let call = 0; call < 5; call++) f(x).then(() => finished++);
    await wait();
    await new Promise(setImmediate);
    assert.equal(finished, 5);
  }
});

test('a worker that dies rejects the calls that wait on it, and all later ones', async () => {
  const [[thread], own] = await Promise.all([once(process, 'worker'), workers(1)]);
  const x = await mapToDevice(tj.ones([1]), own);
  const endless = pmap((shard) =>
    tj.whileLoop(
      (s) => s.greater(0),
      (s) => s.mul(1),
      shard.sum(),
    ),
  );
  const waiting = [endless(x), barrier(own), barrier(), x.toCpu()];
  const error = { name: 'DeviceError', message: /^Worker 0 has stopped/ };
  await Promise.all([thread.terminate(), ...waiting.map((call) => assert.rejects(call, error))]);
  await assert.rejects(total(x), error);
  await assert.rejects(mapToDevice(numbers(3), own), error);
  x.dispose();
  await barrier();
});

test('an error in a worker keeps its class, and the worker lives on', async () => {
  const x = await mapToDevice(tj.ones([3 * 2 ** 16]), devices);
  await assert.rejects(
    pmap((shard) => shard.reshape([-1, 1]).add(shard))(x),
    (error) => error instanceof tj.LimitError && error.message.startsWith('Worker '),
  );
  assert.equal((await total(x)).item(), 3 * 2 ** 16);
});

test('misuse is refused with its place', async () => {
  const [x, gone] = await mapToDevice([numbers(3), numbers(3)], devices);
  gone.dispose();
  const others = await workers(1);
  const y = await mapToDevice(numbers(3), others);
  const counter = tj.variable(0);
  const both = pmap((a, { b }) => a.add(b));
  const refusals = [
    [() => both(x, { b: gone }), { name: 'ValueError', path: 'args[1].b' }],
    [() => both(x, { b: y }), { name: 'DeviceError', path: 'args[1].b' }],
    [() => both(x, { b: new Date() }), { name: 'ValueError', path: 'args[1].b' }],
    [() => both(x, { b: tj.spec([1]) }), { name: 'ValueError', path: 'args[1].b' }],
    [() => total(numbers(3)), /no argument is sharded/],
    [() => pmap((shard) => counter.assign(shard.sum()))(x), /assigns to a Variable/],
    [() => pmap((shard) => tj.builtins.print(shard))(x), /prints/],
    [() => tj.jit(() => total(x))(), /Apply pmap last/],
    [() => pmap(tj.neg, { combine: 'mean' }), /'concat'.*'sum'/],
    [() => pmap(tj.neg, 'sum'), /options are an object/],
    [() => mapToDevice(numbers(3), 2), /await workers\(n\)/],
    [() => workers(0), /from 1 to 64/],
    [() => (others.dispose(), total(y)), { name: 'DeviceError', message: /was disposed/ }],
  ];
  for (const [call, error] of refusals) await assert.rejects(async () => call(), error);
});

test('dropped shards and functions are freed, and idle workers let Node exit', () => {
  const code = `import * as tj from 'treejit';
    import { mapToDevice, pmap, workers } from 'treejit/parallel';
    const devices = await workers(1);
    await (async () => void (await pmap((x) => x.sum())(await mapToDevice(tj.ones([9]), devices))))();
    let use;
    for (let turn = 0; turn < 100 && (!use || use.shardBytes + use.functions > 0); turn++) {
      gc();
      [use] = await devices.memory();
    }
    console.log(use.shardBytes, use.functions);`;
  const args = ['--expose-gc', '--input-type=module', '--eval', code];
  assert.equal(
    execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 60_000 }),
    '0 0\n',
  );
});
