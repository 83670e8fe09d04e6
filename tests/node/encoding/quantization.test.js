import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { stages } from 'treejit/encoding';
import { seeded } from '../../support/seeded.js';
import { assertClose, noise, numbers, roundTrip, sample } from './support.js';

test('two-bit levels of a fixed range, and their sum', () => {
  const stage = stages.uniformQuantization(2, { minMax: [-1, 2], stochastic: false });
  const levels = (values) => stage.encode(tj.tensor(values), {}).quantized_values.toArray();
  assert.deepEqual(levels([-1, 0.4, 2]), [0, 1, 3]);
  assert.deepEqual(levels([0, 1.6, 5]), [1, 3, 3]);
  assert.deepEqual(levels([-0.5, 0.5, 1.5]), [0, 2, 2], 'halves go to the even level');
  const sum = { quantized_values: tj.tensor([1, 4, 6]) };
  assert.deepEqual(stage.decode(sum, {}, 2).toArray(), [-1, 2, 4]);
});

// The name, the stage for so many bits, and its largest error in steps.
const schemes = [
  ['nearest', (bits) => stages.uniformQuantization(bits, { stochastic: false }), 0.5],
  ['stochastic', (bits) => stages.uniformQuantization(bits, { seed: bits }), 1],
  ['PRNG', (bits) => stages.prngQuantization(bits, { seed: bits }), 0.5],
  ['channel nearest', (bits) => stages.perChannelQuantization(bits, { stochastic: false }), 0.5],
  ['channel stochastic', (bits) => stages.perChannelQuantization(bits, { seed: bits }), 1],
  ['channel PRNG', (bits) => stages.perChannelPrngQuantization(bits, { seed: bits }), 0.5],
];

for (const [name, make, bound] of schemes) {
  const axis = name.startsWith('channel') ? [0, 1] : undefined;

  test(`${name} quantization errs by at most ${bound} step`, () => {
    for (const [bits, dtype] of [
      [1, 'float32'],
      [5, 'float32'],
      [16, 'float64'],
    ]) {
      const x = sample([7, 9, 3], bits, dtype).mul(tj.tensor([1, 50, 0.01], { dtype }));
      const { encoded, decoded } = roundTrip(make(bits), x);
      const [low, high] = [x.min(axis), x.max(axis)];
      assert.deepEqual(encoded.min_max.toArray(), [low.toArray(), high.toArray()]);
      assert.deepEqual(encoded.quantized_values.shape, axis ? [63, 3] : x.shape);
      const top = 2 ** bits - 1;
      const isLevel = (level) => Number.isInteger(level) && level >= 0 && level <= top;
      assert.ok(numbers(encoded.quantized_values).every(isLevel));
      const worst = decoded.sub(x).abs().div(high.sub(low).div(top)).max().item();
      assert.ok(worst <= bound + 1e-4 && worst > 0.7 * bound, `${bits} bits: ${worst}`);
    }
  });

  test(`${name} quantization takes constant, empty, tiny and huge inputs`, () => {
    const stage = make(8);
    for (const x of [tj.full([2, 2], 3.5), tj.scalar(-2), tj.zeros([0, 2]), tj.zeros([2, 0])]) {
      const { encoded, decoded } = roundTrip(stage, x);
      assert.deepEqual(decoded.toArray(), x.toArray());
      assert.ok(numbers(encoded.min_max).every(Number.isFinite));
    }
    for (const scale of [1e-40, 3e38]) {
      const x = tj.tensor([[-scale], [scale / 3], [scale]]);
      assertClose(roundTrip(stage, x).decoded, x, scale / 120, `${scale}`);
    }
  });

  if (name.includes('nearest')) continue;
  test(`${name} quantization has no bias, and independent errors`, () => {
    const [stage, x, rounds] = [make(1), sample([64, 2], 1), 1000];
    const errors = tj.stack(
      Array.from({ length: rounds }, () => roundTrip(stage, x).decoded.sub(x)),
    );
    // One error's deviation is at most 1.
    assertClose(errors.mean(0), Array(128).fill(0), 4 / Math.sqrt(rounds));
    const ofSums = errors.sum([1, 2]).square().mean().item();
    assertClose([ofSums / errors.square().sum([1, 2]).mean().item()], [1], 0.2);
  });
}

test('PRNG quantization decodes with the specified noise', () => {
  const { encoded, decoded } = roundTrip(stages.prngQuantization(2), tj.tensor([0, 1.25, 2.5, 3]));
  const expected = numbers(encoded.quantized_values).map(
    (level, at) => level + (noise(encoded.seed, at) >>> 8) / 2 ** 24 - 0.5,
  );
  assertClose(decoded, expected, 1e-6);
});

test('bit packing of [1, 0, 1, 1, 0]', () => {
  const packed = (bits) => stages.bitpacking(bits).encode(tj.tensor([1, 0, 1, 1, 0]), {});
  assert.deepEqual(Object.keys(packed(1)), ['bitpacked_values']);
  assert.deepEqual(packed(1).bitpacked_values.toArray(), [[13]]);
  assert.deepEqual(packed(8).bitpacked_values.toArray(), [[16842753], [0]]);
});

test('bit packing makes the 28-bit digits of one long number, at every width', () => {
  const { below } = seeded(1);
  for (let bits = 1; bits <= 16; bits++) {
    for (const length of [0, 28, 1 + below(27), 29 + below(200)]) {
      const fields = Array.from({ length }, (_, at) => (at % 5 ? below(2 ** bits) : 2 ** bits - 1));
      const dtype = bits % 5 ? 'float32' : 'float64';
      const { encoded, decoded } = roundTrip(stages.bitpacking(bits), tj.tensor(fields, { dtype }));
      const whole = fields.reduceRight((all, field) => (all << BigInt(bits)) | BigInt(field), 0n);
      const words = Array.from({ length: Math.ceil((length * bits) / 28) }, (_, at) => [
        Number(BigInt.asUintN(28, whole >> BigInt(28 * at))),
      ]);
      assert.deepEqual(encoded.bitpacked_values.toArray(), words, `${length} of ${bits} bits`);
      assert.deepEqual(decoded.toArray(), fields);
    }
  }
});

test('a field that does not fit decodes to NaN, and leaves other words alone', () => {
  for (const bad of [16, -1, -0.5, 1e20]) {
    const { decoded } = roundTrip(stages.bitpacking(4), tj.tensor([1, 1, 1, 1, 1, 1, 1, bad, 2]));
    assert.deepEqual(decoded.toArray(), [1, 1, 1, 1, 1, 1, 1, NaN, NaN]);
  }
});
