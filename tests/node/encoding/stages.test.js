// The laws of all stages, and the stages that have no file of their own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { stages } from 'treejit/encoding';
import { addAll, assertClose, assertRefused, norm, numbers, roundTrip, sample } from './support.js';

// Each stage, whether it commutes, and whether it needs the shape.
const table = [
  [stages.identity(), true, false],
  [stages.flatten(), true, true],
  [stages.hadamard(), true, true],
  [stages.uniformQuantization(3, { minMax: [-0.5, 1] }), true, false],
  [stages.uniformQuantization(3), false, false],
  [stages.bitpacking(2), false, true],
  [stages.kashin(), true, true],
  [stages.kashin({ lastIterClip: true }), true, true],
  [stages.clipByNorm(1), true, false],
  [stages.clipByValue(-0.5, 0.5), true, false],
  [stages.prngQuantization(3), false, false],
  [stages.perChannelQuantization(3), false, true],
  [stages.perChannelPrngQuantization(3), false, true],
  [stages.splitBySmallValue(), false, true],
];

for (const [stage, commutes, needsShape] of table) {
  const input = (seed) => {
    if (stage.name === 'bitpacking') return sample([12], seed).abs().mul(3).round();
    return sample(stage.name.startsWith('per_channel') ? [6, 2] : [12], seed);
  };

  test(`${stage.name} ${commutes ? 'commutes' : 'does not commute'} with the sum`, () => {
    assert.deepEqual([stage.commutesWithSum, stage.decodeNeedsInputShape], [commutes, needsShape]);
    const [encodeParams, decodeParams] = stage.getParams();
    const encodings = [1, 2, 3].map((seed) => stage.encode(input(seed), encodeParams));
    assert.ok(stage.compressibleTensorsKeys.every((key) => key in encodings[0]));
    const decode = (encoded, count) => stage.decode(encoded, decodeParams, count, input(0).shape);
    const expected = addAll(encodings.map((encoded) => decode(encoded)));
    const compare = () => assertClose(decode(addAll(encodings), 3), expected, 1e-5);
    if (commutes) compare();
    else assert.throws(compare, /, not |must ascend/);
  });

  test(`${stage.name} never makes a finite number of NaN or an infinity`, () => {
    for (const bad of [NaN, Infinity, -Infinity]) {
      const data = input(1).data().with(4, bad);
      const { decoded } = roundTrip(stage, tj.tensor(data, { shape: input(1).shape }));
      assert.ok(!Number.isFinite(decoded.data()[4]), `${bad} became ${decoded.data()[4]}`);
    }
  });
}

test('identity and flatten give back any tensor', () => {
  for (const x of [tj.scalar(2), tj.arange(6).reshape([1, 2, 3]), tj.zeros([2, 0], 'bool')]) {
    assert.deepEqual(roundTrip(stages.identity(), x).decoded.toArray(), x.toArray());
    const { encoded, decoded } = roundTrip(stages.flatten(), x);
    assert.deepEqual(encoded.flattened_values.shape, [x.size]);
    assert.deepEqual(decoded.toArray(), x.toArray());
  }
});

test('clipping by norm scales the whole tensor, at any magnitude', () => {
  const clip = (x, most) => roundTrip(stages.clipByNorm(most), x).decoded;
  const x = sample([5, 4], 1);
  const unit = numbers(x).map((value) => value / norm(numbers(x)));
  assert.deepEqual(numbers(clip(x, 10)), numbers(x));
  for (const scale of [1, 1e25, 3e38]) assertClose(clip(x.mul(scale), 1), unit, 1e-6);
  assertClose(clip(x.mul(1e-25), 1e-30).mul(1e30), unit, 1e-6);
  assert.deepEqual(numbers(clip(tj.zeros([2]), 1)), [0, 0]);
  assert.deepEqual(numbers(clip(tj.zeros([0]), 1)), []);
});

test('clipping by value clamps', () => {
  const { decoded } = roundTrip(stages.clipByValue(-1, 2), tj.tensor([-3, -1, 0.5, 7]));
  assert.deepEqual(decoded.toArray(), [-1, -1, 0.5, 2]);
});

test('splitting keeps what strictly exceeds the threshold', () => {
  const stage = stages.splitBySmallValue(0.5);
  const inputs = [0, 1, 9, 70, 300].map((length) => sample([length], length));
  inputs.push(tj.tensor([0.5, -0.5]), tj.tensor([0, -(2 ** 31), 4], { dtype: 'int32' }));
  for (const x of inputs) {
    const { encoded, decoded } = roundTrip(stage, x);
    const kept = numbers(x).map((value) => (Math.abs(value) > 0.5 ? value : 0));
    assert.equal(encoded.indices.dtype, 'int32');
    assert.deepEqual(
      numbers(encoded.indices),
      [...kept.keys()].filter((at) => kept[at]),
    );
    assert.deepEqual(numbers(encoded.non_zero_values), kept.filter(Boolean));
    assert.deepEqual(numbers(decoded), kept);
  }
});

test('differences of integers are undone, also where they wrap', () => {
  const stage = stages.differenceBetweenIntegers();
  assert.deepEqual([stage.commutesWithSum, stage.decodeNeedsInputShape], [false, false]);
  const { encoded } = roundTrip(stage, tj.tensor([2, 5, 9], { dtype: 'int32' }));
  assert.deepEqual(encoded.difference_between_integers.toArray(), [2, 3, 4]);
  const arrays = [
    new Int32Array(0),
    Int32Array.of(2 ** 31 - 1, -(2 ** 31), 7),
    Uint8Array.of(200, 3, 255),
    BigInt64Array.of(2n ** 62n + 1n, -5n),
  ];
  for (const data of arrays)
    assert.deepEqual(roundTrip(stage, tj.tensor(data)).decoded.data(), data);
});

test('bad settings and inputs are refused by name', () => {
  const settings = [
    [() => stages.uniformQuantization(0), 'bits'],
    [() => stages.bitpacking(17), 'bits'],
    [() => stages.prngQuantization(2.5), 'bits'],
    [() => stages.uniformQuantization(4, { minMax: [1, 1] }), 'options.minMax'],
    [() => stages.uniformQuantization(4, { minMax: [0, Infinity] }), 'options.minMax'],
    [() => stages.uniformQuantization(4, { min_max: [0, 1] }), 'options.min_max'],
    [() => stages.uniformQuantization(4, [0, 1]), 'options'],
    [() => stages.hadamard({ seed: 0.5 }), 'options.seed'],
    [() => stages.kashin({ numIters: 0 }), 'options.numIters'],
    [() => stages.kashin({ eta: 1 }), 'options.eta'],
    [() => stages.kashin({ delta: -1 }), 'options.delta'],
    [() => stages.clipByNorm(0), 'norm'],
    [() => stages.clipByValue(1, 0), 'max'],
    [() => stages.splitBySmallValue(NaN), 'threshold'],
  ];
  for (const [make, path] of settings) assertRefused(make, 'ValueError', path);
  const encode = (stage, x) => () => stage.encode(x, stage.getParams()[0]);
  assertRefused(encode(stages.bitpacking(4), tj.arange(3)), 'DTypeError', 'x');
  assertRefused(encode(stages.differenceBetweenIntegers(), tj.ones([3])), 'DTypeError', 'x');
  assertRefused(encode(stages.hadamard(), tj.ones([2, 2, 2])), 'ShapeError', 'x');
  assertRefused(encode(stages.splitBySmallValue(), tj.ones([2, 2])), 'ShapeError', 'x');
});

test('the main entry has none of the ops of the stages', () => {
  for (const name of ['rotate', 'quantize', 'regroupBits']) assert.ok(!(name in tj));
});
