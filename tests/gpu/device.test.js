import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { openWatched, provider, taskEnd } from './dawn.js';
import { tj } from './treejit.js';

const { gpu, counts } = await openWatched({ maxStorageBuffersPerShaderStage: 8 });
const values = async (tensor) => Array.from(await tensor.read());

/** How many calls of each kind `work` makes on the device. */
async function callsDuring(work) {
  await taskEnd();
  const before = { ...counts };
  work();
  await taskEnd();
  return Object.fromEntries(Object.keys(counts).map((name) => [name, counts[name] - before[name]]));
}

test('every dtype that WebGPU has goes there and back, at sizes that are no whole words', async () => {
  const dtypes = ['bool', 'uint8', 'int8', 'int16', 'uint16', 'int32', 'uint32', 'float16'];
  for (const dtype of [...dtypes, 'bfloat16', 'float32', 'complex64']) {
    for (const size of [0, 1, 7]) {
      const x = tj.arange(size).astype(dtype);
      const there = x.to(gpu);
      assert.deepEqual([x.device, there.device === gpu], [null, true]);
      assert.deepEqual(await there.read(), x.data());
      const back = await there.toCpu();
      assert.deepEqual([back.dtype, back.shape, back.data()], [dtype, [size], x.data()]);
    }
  }
});

test('eager ops run where their tensors are, and upload numbers and CPU operands', async () => {
  const x = tj.tensor([1, 2, 3]).to(gpu);
  const y = tj.tensor([10, 20, 30]).add(x.mul(0.1)).sub([1, 1, 1]);
  assert.equal(y.device, gpu);
  assert.deepEqual(await y.read(), tj.tensor([1, 2, 3]).mul(0.1).add([10, 20, 30]).sub(1).data());
  assert.deepEqual(await values(x.reshape([3, 1]).greater(1.5)), [0, 1, 1]);
  assert.equal(tj.tensor([1, 2, 3]).mul(0.1).device, null);
  assert.ok(String(x).includes(`float32[3], on ${gpu.name}`));
  assert.throws(() => x.data(), { name: 'DeviceError', message: /await t\.read\(\)/ });
});

test('negative, NaN and infinite constants give valid shaders and right values', async () => {
  const f = (x) => [x.sub(-0.95), x.add(NaN), x.mul(-Infinity), x.mul(0), tj.maximum(x, Infinity)];
  const x = tj.tensor([1, 0, NaN, -2]);
  const results = await Promise.all(tj.jit(f)(x.to(gpu)).map(values));
  assert.deepEqual(
    results,
    f(x).map((result) => Array.from(result.data())),
  );
});

test('elementary functions are within 8 ULP, and right at infinities, NaN and their limits', async () => {
  const unary =
    `exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh
    atanh erf erfc erfinv sqrt`.split(/\s+/);
  const binary = ['pow', 'atan2', 'hypot', 'remainder', 'maximum', 'minimum'];
  const sizes = [0, 1e-30, 1e-8, 0.3, 0.99999, 1, 2.5, 9, 88.5, 1e6, 1e30, Infinity, NaN];
  const points = tj.tensor([...sizes, ...sizes.map((size) => -size)]);
  const f = tj.jit((x) => [
    ...unary.map((name) => tj[name](x)),
    ...binary.map((name) => tj[name](x.reshape([-1, 1]), x)),
  ]);
  const expected = f(points.astype('float64'));
  for (const [index, result] of f(points.to(gpu)).entries()) {
    const found = await result.read();
    expected[index]
      .astype('float32')
      .data()
      .forEach((value, at) => {
        const allowed = Number.isFinite(value) ? 2 ** -20 * Math.abs(value) + 2 ** -126 : 0;
        const isClose = Object.is(found[at], value) || Math.abs(found[at] - value) <= allowed;
        assert.ok(isClose, `${[...unary, ...binary][index]} at ${at}: ${found[at]}, not ${value}`);
      });
  }
});

test('one trace serves both devices, and one set of pipelines every batch size', async () => {
  const w = tj.linspace(-1, 1, 40 * 36).reshape([40, 36]);
  const f = tj.jit((x) => tj.nn.softmax(x.matmul(w).tanh()), { dynamic: 'batch' });
  const batch = (size) =>
    tj
      .arange(size * 40)
      .reshape([size, 40])
      .sin();
  f(batch(5).to(gpu));
  for (const size of [0, 1, 70]) {
    const [x, expected] = [batch(size).to(gpu), f(batch(size)).data()];
    let y;
    const calls = await callsDuring(() => (y = f(x)));
    assert.deepEqual([calls.createComputePipeline, calls.submit], [0, Math.sign(size)]);
    (await y.read()).forEach((value, at) => assert.ok(Math.abs(value - expected[at]) < 1e-6));
  }
  assert.equal(f.stats().traces, 1);
});

test('a training loop on Variables shares its submits, and allocates nothing', async () => {
  const x = tj.linspace(-1, 1, 64).reshape([64, 1]).to(gpu);
  const y = x.mul(3).sub(2);
  const params = { w: tj.variable(tj.zeros([1, 1]).to(gpu)), b: tj.variable(tj.zeros([1])) };
  const loss = ({ w, b }) => x.matmul(w).add(b).sub(y).square().mean();
  const step = tj.jit(() => {
    const slopes = tj.grad(loss)(tj.nest.map((p) => p.value, params));
    tj.nest.map((p, slope) => p.assign(p.value.sub(slope.mul(0.3))), params, slopes);
  });
  const train = (steps) => Array.from({ length: steps }, () => step());
  train(30);
  const { submit, ...creations } = await callsDuring(() => train(100));
  assert.deepEqual(creations, { createBuffer: 0, createBindGroup: 0, createComputePipeline: 0 });
  assert.ok(submit > 1 && submit <= 10, `${submit} submits`);
  assert.ok(Math.abs((await values(params.w.value))[0] - 3) < 1e-4);
  assert.ok(Math.abs((await values(params.b.value))[0] + 2) < 1e-4);
});

test('an upload does not overtake the calls that read its buffer before', async () => {
  // The sizes are no whole word, fill the staging buffer, and are too large for it.
  for (const size of [1, 7, 4096, 4099]) {
    const inputs = Array.from({ length: 40 }, (_, turn) => tj.full([size], turn, 'uint8'));
    const results = inputs.map((x) => tj.tidy(() => x.to(gpu).astype('int32')));
    assert.deepEqual(
      await Promise.all(results.map(values)),
      inputs.map((_, turn) => Array(size).fill(turn)),
    );
  }
});

test('small results that are dropped stop taking buffers, and those kept stay right', async () => {
  const count = tj.variable(tj.scalar(0).to(gpu));
  const step = tj.jit(() => {
    count.assign(count.value.add(1));
    return count.value.mul(2);
  });
  const kept = Array.from({ length: 40 }, () => step());
  const calls = await callsDuring(() => Array.from({ length: 1000 }, () => step()));
  assert.equal(calls.createBuffer, 0);
  assert.deepEqual(await Promise.all([kept[0], kept[39]].map(values)), [[2], [80]]);
  const doubled = Array.from({ length: 40 }, (_, turn) => 2 * turn + 2);
  assert.deepEqual(await values(tj.stack(kept)), doubled);
  assert.deepEqual(await values(kept[1]), [4]);
});

test('an eager loop inside tidy runs in flat memory', async () => {
  const w = tj.variable(tj.ones([500]).to(gpu));
  const slope = tj.grad((x) => x.square().sum());
  const step = () => tj.tidy(() => w.assign(w.value.sub(slope(w.value).mul(0.01))));
  for (let turn = 0; turn < 10; turn++) step();
  const before = gpu.memory();
  const calls = await callsDuring(() => Array.from({ length: 50 }, step));
  assert.deepEqual([calls.createBuffer, gpu.memory()], [0, before]);
  assert.ok(Math.abs((await values(w.value))[499] - 0.98 ** 60) < 1e-5);
});

test('dropped tensors are freed once they are collected', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const x = tj.ones([1 << 20]).to(gpu);
  const before = gpu.memory().usedBytes;
  (() => Array.from({ length: 8 }, () => x.neg()))();
  for (let tries = 0; tries < 20 && gpu.memory().usedBytes > before; tries++) {
    collect();
    await setImmediate();
  }
  assert.ok(gpu.memory().usedBytes <= before);
  assert.equal((await x.read())[5], 1);
});

test('a fusion with more buffers than the device binds is right, in one submit', async () => {
  const xs = Array.from({ length: 30 }, (_, k) => tj.full([5], k, k % 2 ? 'uint8' : 'float32'));
  const f = tj.jit((xs) => {
    const total = xs.reduce((sum, x) => sum.add(x));
    return xs.map((x, k) => (k % 3 ? total.mul(x) : total.greater(x.mul(k))));
  });
  const there = xs.map((x) => x.to(gpu));
  let results;
  assert.equal((await callsDuring(() => (results = f(there)))).submit, 1);
  assert.deepEqual(
    await Promise.all(results.map((y) => y.read())),
    f(xs).map((y) => y.data()),
  );
});

test('more than 65,535 workgroups are folded', async () => {
  const size = 65_536 * 256 + 77;
  const f = tj.jit((start) => tj.arange(size).add(start));
  const result = await f(tj.scalar(5, 'int32').to(gpu)).read();
  assert.equal(
    result.findIndex((value, index) => value !== index + 5),
    -1,
  );
  assert.equal(result.length, size);
});

test('dtypes that WebGPU lacks are refused, never narrowed', async () => {
  const x = tj.ones([3]).to(gpu);
  const wide = tj.ones([3], 'float64');
  const refusal = { name: 'DTypeError', message: /float64.*astype\('float32'\)/ };
  assert.throws(() => wide.to(gpu), refusal);
  assert.throws(() => x.add(wide), refusal);
  assert.throws(() => tj.jit((x) => x.add(wide).astype('float32'))(x), refusal);
  assert.throws(() => x.astype('int64'), { name: 'DTypeError', message: /astype\('int32'\)/ });
  assert.deepEqual(await values(x.add(x)), [2, 2, 2]);
});

test('two GPUs cannot meet, and a missing one says what to do', async () => {
  const other = await tj.webgpu(provider);
  const [x, y] = [tj.ones([2]).to(gpu), tj.ones([2]).to(other)];
  for (const meet of [() => x.add(y), () => x.to(other)]) {
    assert.throws(meet, { name: 'DeviceError', message: /two different GPUs/ });
  }
  other.dispose();
  await assert.rejects(y.read(), { name: 'DeviceError', message: /disposed/ });
  await assert.rejects(tj.webgpu(), { name: 'DeviceError', message: /package 'webgpu'/ });
  await assert.rejects(tj.webgpu({ requestAdapter: async () => null }), /no adapter/);
  assert.throws(() => x.to('gpu'), /await tj\.webgpu\(\)/);
});

test('a tensor over the binding limit is a clear error', async () => {
  const { gpu: small } = await openWatched({ maxStorageBufferBindingSize: 2 ** 27 });
  const refusal = { name: 'LimitError', message: /binds at most 134217728/ };
  const x = tj.ones([6000]).to(small);
  assert.throws(() => x.reshape([6000, 1]).mul(x), refusal);
  assert.throws(() => tj.zeros([2 ** 27 + 1], 'uint8').to(small), refusal);
  assert.deepEqual(await values(x.sum()), [6000]);
  small.dispose();
});

function withInvalidBuffers(device, work) {
  const { createBuffer } = device;
  device.createBuffer = (descriptor) => createBuffer({ ...descriptor, size: 2 ** 40 });
  const result = work();
  device.createBuffer = createBuffer;
  return result;
}

test('work that fails rejects its reads and those of all that follows from it', async () => {
  const { gpu: faulty, device } = await openWatched();
  const x = tj.ones([4]).to(faulty);
  await faulty.finish();
  const broken = withInvalidBuffers(device, () => x.neg());
  const reading = broken.read();
  const meanwhile = broken.add(x);
  const refusal = { name: 'DeviceError', message: /have no values/ };
  await assert.rejects(reading, refusal);
  for (const y of [broken, meanwhile, broken.abs()]) await assert.rejects(y.toCpu(), refusal);
  for (const y of [broken, meanwhile]) y.dispose();
  assert.deepEqual(await values(x.neg().add(x.mul(3))), [2, 2, 2, 2]);
  faulty.dispose();
});

test('finish is the first to report failed work, or a lost device', async () => {
  const { gpu: faulty, device } = await openWatched();
  const x = tj.ones([4]).to(faulty);
  await faulty.finish();
  withInvalidBuffers(device, () => x.neg());
  await assert.rejects(faulty.finish(), { name: 'DeviceError', message: /have no values/ });
  await faulty.finish();
  assert.deepEqual(await values(x.add(1)), [2, 2, 2, 2]);
  device.destroy();
  await assert.rejects(faulty.finish(), { name: 'DeviceError', message: /was lost/ });
});

test('a lost device rejects reads, and leaves the CPU alone', async () => {
  const { gpu: lost, device } = await openWatched();
  const x = tj.ones([4]).to(lost);
  device.destroy();
  const refusal = { name: 'DeviceError', message: /was lost/ };
  await assert.rejects(x.neg().read(), refusal);
  await assert.rejects(x.abs().toCpu(), refusal);
  await assert.rejects(lost.finish(), refusal);
  assert.deepEqual(tj.ones([2]).neg().toArray(), [-1, -1]);
});
