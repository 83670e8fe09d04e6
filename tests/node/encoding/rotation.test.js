import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { stages } from 'treejit/encoding';
import { assertClose, hadamardRow, norm, numbers, roundTrip, sample, signsOf } from './support.js';

test('with signs +, -, +, Hadamard takes [1, 2, 3] to [[1, 3, -2, 0]]', () => {
  const stage = stages.hadamard({ seed: 1 });
  let params;
  do [params] = stage.getParams();
  while (signsOf(params.seed, 3).join() !== '1,-1,1');
  const encoded = stage.encode(tj.tensor([1, 2, 3]), params);
  assert.deepEqual(encoded.hadamard_values.toArray(), [[1, 3, -2, 0]]);
  assert.deepEqual(stage.decode(encoded, params, 1, [3]).toArray(), [1, 2, 3]);
});

test('Hadamard is the matrix product at every length, and is undone', () => {
  const stage = stages.hadamard({ seed: 2 });
  const shapes = [[0], [1], [2], [5], [16], [17], [3, 64], [100], [0, 4], [2, 300], [5000]];
  for (const [index, shape] of shapes.entries()) {
    const [dtype, tolerance] = index % 2 ? ['float64', 1e-12] : ['float32', 1e-5];
    const x = sample(shape, index, dtype);
    const { encoded, decoded, seed } = roundTrip(stage, x);
    const [length, rows] = [shape.at(-1), shape.at(-2) ?? 1];
    const padded = 2 ** Math.ceil(Math.log2(Math.max(length, 1)));
    assert.deepEqual(encoded.hadamard_values.shape, [rows, padded]);
    const signs = signsOf(seed, length);
    const [input, output] = [numbers(x), numbers(encoded.hadamard_values)];
    for (let at = 0; at < output.length; at += padded > 512 ? 397 : 1) {
      const start = Math.floor(at / padded) * length;
      const signed = signs.map((sign, column) => sign * input[start + column]);
      assertClose([output[at]], [hadamardRow(signed, at % padded, padded)], tolerance, `${shape}`);
    }
    assertClose(decoded, x, tolerance, `${shape}`);
  }
});

test('signs flatten the inputs that the bare transform would concentrate', () => {
  const stage = stages.hadamard({ seed: 3 });
  const length = 2 ** 16;
  for (const mask of [0, 1, 0x100, 0x5555, 0x8000]) {
    const row = Float32Array.from({ length }, (_, at) => 1 - 2 * parity(at & mask));
    const values = roundTrip(stage, tj.tensor(row)).encoded.hadamard_values;
    // The largest of so many standard normal numbers is near 4.4.
    assert.ok(values.abs().max().item() < 5.7, `mask ${mask}`);
    assertClose([values.pow(4).mean().item()], [3], 0.15, `kurtosis under mask ${mask}`);
  }
});

function parity(bits) {
  return bits === 0 ? 0 : 1 - parity(bits & (bits - 1));
}

function kashinByHand(x, signs, padded, { numIters = 3, eta = 0.9, delta = 1, lastIterClip }) {
  const transform = (values, length) =>
    Array.from({ length }, (_, row) => hadamardRow(values, row, padded));
  const signed = (values) => values.map((value, at) => value * signs[at]);
  let [residual, limit] = [x, norm(x) / Math.sqrt(delta * x.length)];
  let total = Array(padded).fill(0);
  for (let iteration = 1; iteration <= numIters; iteration++, limit *= eta) {
    const bound = iteration < numIters || lastIterClip ? limit : Infinity;
    const part = transform(signed(residual), padded).map((y) =>
      Math.min(Math.max(y, -bound), bound),
    );
    total = total.map((sum, at) => sum + part[at]);
    const restored = signed(transform(part, x.length));
    residual = residual.map((value, at) => value - restored[at]);
  }
  return lastIterClip ? total.map((value) => (value * norm(x)) / norm(total)) : total;
}

test('Kashin follows its iteration, row by row, and loses nothing unless the last one clips', () => {
  const cases = [
    [27, 32, {}],
    [28, 64, { numIters: 1 }],
    [32, 64, { numIters: 4, eta: 0.5, delta: 2 }],
    [32, 32, { paddingThreshold: 1 }],
    [20, 32, { lastIterClip: true }],
  ];
  for (const [length, padded, options] of cases) {
    const x = sample([2, length], length, 'float64');
    const { encoded, decoded, seed } = roundTrip(stages.kashin({ ...options, seed: 4 }), x);
    const signs = signsOf(seed, length);
    const expected = x.toArray().flatMap((row) => kashinByHand(row, signs, padded, options));
    assertClose(encoded.kashin_hadamard_values, expected, 1e-12, JSON.stringify(options));
    if (!options.lastIterClip) assertClose(decoded, x, 1e-12);
  }
});

test('Kashin has a smaller range than Hadamard, and keeps zero and tiny or huge scales', () => {
  const x = sample([600], 5);
  const peak = (stage) => Object.values(roundTrip(stage, x).encoded)[0].abs().max().item();
  for (const seed of [1, 2, 3]) {
    assert.ok(peak(stages.kashin({ seed })) < peak(stages.hadamard({ seed })), `seed ${seed}`);
  }
  const clipping = stages.kashin({ lastIterClip: true, seed: 6 });
  assertClose(roundTrip(clipping, tj.zeros([3])).decoded, [0, 0, 0], 0);
  for (const scale of [1e-30, 1e30]) {
    const { encoded } = roundTrip(clipping, x.mul(scale));
    assertClose([norm(numbers(encoded.kashin_hadamard_values)) / scale], [norm(numbers(x))], 1e-4);
  }
});
