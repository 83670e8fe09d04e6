import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import * as encoding from 'treejit/encoding';
import * as support from './support.js';

const { asGatherEncoder, asSimpleEncoder, hadamardQuantization, stages } = encoding;
const { decodeTree, encodeTree, identity, uniformQuantization } = encoding;
const { addAll, assertClose, chain, numbers, PlusOneOverN, sample, sparseEncoder } = support;

const plain = (tree) => tj.nest.map((x) => x.toArray(), tree);

function gatherRound(gather, inputs, state) {
  const [encodeParams, before, after] = gather.getParams(state);
  const sent = inputs.map((x) => gather.encode(x, encodeParams));
  const summands = sent.map(([payload]) => gather.decodeBeforeSum(payload, before));
  return {
    payloads: sent.map(([payload]) => payload),
    updates: sent.map(([, updates]) => updates),
    summands,
    alone: summands.map((summand) => gather.decodeAfterSum(summand, after, 1)),
    sum: gather.decodeAfterSum(addAll(summands), after, inputs.length),
  };
}

test('gathering [[0, 1], [2, 3]] in two bits', () => {
  const x = tj.arange(4).astype('float32').reshape([2, 2]);
  const gather = asGatherEncoder(uniformQuantization(2), tj.spec([2, 2]));
  const { payloads, summands, sum } = gatherRound(gather, [x]);
  assert.deepEqual(plain(payloads[0]), {
    'tensors/flattened_values/min_max': [0, 3],
    'tensors/flattened_values/quantized_values/bitpacked_values': [[228]],
  });
  assert.deepEqual(plain(summands[0]), { flattened_values: [0, 1, 2, 3] });
  assert.deepEqual(sum.toArray(), x.toArray());
  assert.deepEqual([gather.initialState(), ...gather.getParams()], [[], [], [], []]);
  assert.equal(gather.fullyCommutesWithSum, false);
  assert.deepEqual(gather.inputTensorspec.shape, [2, 2]);
});

test('both wrappers decode within each encoder’s error, and the sum is that of the parts', () => {
  const [flatten, pack] = [stages.flatten(), stages.bitpacking(8)];
  const encoders = [
    [identity(), 0],
    [uniformQuantization(8), 2 / 255],
    [uniformQuantization(8, { minMax: [-1, 1] }), 2 / 255],
    [hadamardQuantization(8, { seed: 1 }), 0.02],
    [
      chain(flatten, stages.kashin({ seed: 1 }), stages.prngQuantization(8, { seed: 1 }), pack),
      0.01,
    ],
    [chain(stages.perChannelPrngQuantization(8), pack), 1 / 255],
    [chain(new PlusOneOverN(), stages.clipByNorm(100), new PlusOneOverN()), 0],
  ];
  for (const [index, [encoder, bound]] of encoders.entries()) {
    const dtype = index === 3 ? 'float64' : 'float32';
    const inputs = [1, 2, 3].map((seed) => sample([7, 5], seed, dtype));
    const spec = tj.spec([7, 5], dtype);
    const { alone, sum } = gatherRound(asGatherEncoder(encoder, spec), inputs);
    assert.ok(spec.isCompatibleWith(sum));
    assertClose(alone[0], inputs[0], bound + 1e-6, `encoder ${index}`);
    assertClose(sum, addAll(alone), 1e-5, `encoder ${index}`);
    const [payload] = asSimpleEncoder(encoder, spec).encode(inputs[0]);
    assertClose(asSimpleEncoder(encoder, spec).decode(payload), inputs[0], bound + 1e-6);
  }
});

test('if the root does not commute, the summand is one decoded tensor', () => {
  const gather = asGatherEncoder(chain(stages.uniformQuantization(2)), tj.spec([2]));
  const { summands, sum } = gatherRound(gather, [tj.tensor([1, 4]), Float32Array.of(2, 0)]);
  assert.deepEqual(plain([summands[0], sum]), [
    [1, 4],
    [3, 4],
  ]);
});

test('a simple payload holds the seed, so that another encoder object decodes it', () => {
  const x = sample([50], 1);
  const [payload] = asSimpleEncoder(hadamardQuantization(12), tj.spec([50])).encode(x);
  assert.deepEqual(Object.keys(payload), [
    'encoded_tensors/flattened_values/hadamard_values/min_max',
    'encoded_tensors/flattened_values/hadamard_values/quantized_values/bitpacked_values',
    'params/children/flattened_values/params/seed',
  ]);
  assertClose(asSimpleEncoder(hadamardQuantization(12), tj.spec([50])).decode(payload), x, 0.01);
});

test('randomness is fresh for each call, under jit too, and repeats only with a seed', () => {
  const x = sample([200], 1);
  for (const make of [hadamardQuantization, uniformQuantization]) {
    const calls = (options, wrap = (encode) => encode) => {
      const simple = asSimpleEncoder(make(2, options), tj.specOf(x));
      const encode = wrap((input) => simple.encode(input)[0]);
      return [encode(x), encode(x)].map((payload) => JSON.stringify(payload));
    };
    const all = [...calls({}), ...calls({}), ...calls({}, tj.jit), ...calls({ seed: 7 })];
    assert.equal(new Set(all).size, 8);
    assert.deepEqual(calls({ seed: 7 }), all.slice(6));
    assert.deepEqual(calls({ seed: 7 }, tj.jit), all.slice(6));
  }
});

test('the error of a mean over senders falls as their roundings are independent', () => {
  const x = sample([500], 1);
  const gather = asGatherEncoder(hadamardQuantization(2, { seed: 1 }), tj.specOf(x));
  const { alone, sum } = gatherRound(gather, Array(100).fill(x));
  const error = (decoded) => decoded.sub(x).square().mean().sqrt().item();
  assertClose([error(alone[0]) / error(sum.div(100))], [10], 1.5);
});

test('each step is traced once, and parameters are drawn without encoding anything', () => {
  const counts = { encode: 0, decode: 0 };
  const stage = {
    ...stages.identity(),
    getParams() {
      const params = { shift: tj.scalar(Math.floor(100 * Math.random())), factor: 2 };
      return [params, params];
    },
    encode: (x, { shift, factor }) => (counts.encode++, { values: x.mul(factor).add(shift) }),
    decode: ({ values }, { shift, factor }, count) => (
      counts.decode++,
      values.sub(shift.mul(count)).div(factor)
    ),
  };
  const gather = asGatherEncoder(chain(stage), tj.spec([2]));
  for (let senders = 1; senders <= 5; senders++) {
    assert.equal(gather.getParams()[0].length, 1, 'the constant is hidden');
    const { sum } = gatherRound(gather, Array(senders).fill(tj.tensor([1, 2])));
    assert.deepEqual(sum.toArray(), [senders, 2 * senders]);
  }
  assert.deepEqual(counts, { encode: 2, decode: 2 }, 'one rehearsal, and one trace');
});

test('an adaptive stage adds 1/n in round n, and the caller owns the state', () => {
  const simple = asSimpleEncoder(chain(new PlusOneOverN()), tj.spec([]));
  const gather = asGatherEncoder(chain(new PlusOneOverN()), tj.spec([]));
  let [payload, simpleState, state] = [null, undefined, gather.initialState()];
  for (const round of [1, 2, 3, 4]) {
    [payload, simpleState] = simple.encode(tj.scalar(5), simpleState);
    assertClose(payload['encoded_tensors/values'], [5 + 1 / round], 1e-6);
    assertClose(simple.decode(payload), [5], 1e-6);
    const { payloads, sum } = gatherRound(gather, [tj.scalar(1), tj.scalar(2)], state);
    assertClose(payloads[0]['tensors/values'], [1 + 1 / round], 1e-6);
    assertClose(sum, [3], 1e-6);
    state = gather.updateState(state, []);
  }
  assert.deepEqual(plain([simpleState, state, gather.initialState()]), [[5], [5], [1]]);
});

test('updates are aggregated by their aligned modes, for any number of senders', () => {
  const encoder = chain(new PlusOneOverN(), support.statistics);
  const gather = asGatherEncoder(encoder, tj.spec([2]));
  assert.deepEqual(gather.stateUpdateAggregationModes, ['STACK', 'MIN', 'MAX', 'SUM']);
  const { updates } = gatherRound(gather, [tj.tensor([0, 4]), tj.tensor([2, -3])]);
  const aggregated = gather.aggregateStateUpdates(updates);
  assert.deepEqual(plain(aggregated), [[1, 3], -2, 5, 7]);
  assert.deepEqual(plain(gather.updateState(gather.initialState(), aggregated)), [7, -2, 5, 2, 2]);
  const [, state] = asSimpleEncoder(encoder, tj.spec([2])).encode(tj.tensor([0, 4]));
  assert.deepEqual(plain(state), [6, 1, 5, 1, 2]);
});

test('sparse encodings of any length are taken, whatever follows the split', () => {
  const packed = () => [stages.uniformQuantization(12), stages.bitpacking(12)];
  for (const below of [[], packed(), [stages.hadamard(), ...packed()]]) {
    const inputs = [2, 0.9, 0.5, 0].map((least) => {
      const x = sample([6, 7], 10 * least);
      return tj.where(x.abs().greater(least), x, 0);
    });
    const encoder = sparseEncoder(...below);
    const gather = asGatherEncoder(encoder, tj.spec([6, 7]));
    assertClose(gatherRound(gather, inputs).sum, addAll(inputs), 0.005);
    const simple = asSimpleEncoder(encoder, tj.spec([6, 7]));
    for (const x of inputs) assertClose(simple.decode(simple.encode(x)[0]), x, 0.002);
  }
});

test('values are restored by path where joined paths sort unlike the tree', () => {
  const root = new encoding.EncoderComposer({
    ...stages.identity(),
    compressibleTensorsKeys: ['a'],
    encode: (x) => ({ a: x, 'a-b': x.mul(100) }),
    decode: (encoded) => encoded['a-b'].sub(encoded.a).div(99),
  });
  root.addChild(stages.identity(), 'a');
  const { summands, sum } = gatherRound(asGatherEncoder(root.make(), tj.spec([])), [tj.scalar(1)]);
  assert.deepEqual(plain([summands[0], sum]), [{ 'a/identity_values': 1, 'a-b': 100 }, 1]);
});

test('a tree goes through one payload, with an encoder for each leaf', () => {
  const tree = {
    layers: [{ w: sample([9, 4], 1), b: tj.variable(sample([4], 2)) }],
    extra: new Map([['steps', Int32Array.of(3)]]),
  };
  const [coarse, exact] = [hadamardQuantization(8, { seed: 1 }), identity()];
  const choose = (_spec, path) => (path.at(-1) === 'w' ? coarse : exact);
  const [payload] = encodeTree(choose, tree);
  assert.ok('layers/0/b/encoded_tensors/identity_values' in payload);
  const reordered = Object.fromEntries(Object.entries(payload).toReversed());
  const { layers, extra } = decodeTree(choose, reordered, tj.specOf(tree));
  assertClose(layers[0].w, tree.layers[0].w, 0.02);
  assert.deepEqual(numbers(layers[0].b), numbers(tree.layers[0].b.value));
  assert.deepEqual(extra.get('steps').data(), Int32Array.of(3));
  const { sum } = gatherRound(asGatherEncoder(choose, tj.specOf(tree)), [tree, tree]);
  assertClose(sum.layers[0].w, tree.layers[0].w.mul(2), 0.04);
});

test('encodeTree works inside tidy and jit, where NaN shows in the result', () => {
  const encoder = tj.tidy(() => [hadamardQuantization(8)])[0];
  const through = (tree) => decodeTree(encoder, encodeTree(encoder, tree)[0], tree);
  const jitted = tj.jit(through);
  for (const length of [5, 9, 30, 5]) {
    const tree = { w: sample([length], length) };
    assertClose(jitted(tree).w, tree.w, 0.03);
    assertClose(tj.tidy(() => through(tree)).w, tree.w, 0.03);
  }
  assert.ok(numbers(jitted({ w: tj.tensor([1, Infinity, 3]) }).w).every(Number.isNaN));
});

test('a tree of many shapes is traced once, with no warning', () => {
  let calls = 0;
  const stage = stages.identity();
  const encoder = chain({ ...stage, encode: (x) => (calls++, stage.encode(x)) });
  const tree = Array.from({ length: 300 }, (_, length) => new Float32Array(length));
  const [warn, warnings] = [console.warn, []];
  console.warn = (line) => warnings.push(line);
  try {
    for (let round = 0; round < 3; round++) encodeTree(encoder, tree);
  } finally {
    console.warn = warn;
  }
  assert.deepEqual([calls, warnings], [600, []]);
});
