// Plain double-precision versions of the stages' arithmetic, and stages such as users write.
import assert from 'node:assert/strict';
import * as tj from 'treejit';
import { EncoderComposer, stages } from 'treejit/encoding';
import { seeded } from '../../support/seeded.js';

export const numbers = (x) => Array.from(x.data(), Number);
export const norm = (values) => Math.hypot(...values);

/** Spread evenly from -1 to 1. */
export function sample(shape, seed, dtype = 'float32') {
  const { unit } = seeded(seed);
  const length = shape.reduce((count, size) => count * size, 1);
  return tj.tensor(
    Float64Array.from({ length }, () => 2 * unit() - 1),
    { shape, dtype },
  );
}

export function assertClose(actual, expected, tolerance, label = '') {
  const [left, right] = [actual, expected].map((x) => (x instanceof tj.Tensor ? numbers(x) : x));
  assert.equal(left.length, right.length, label);
  const at = left.findIndex((value, index) => !(Math.abs(value - right[index]) <= tolerance));
  assert.equal(at, -1, `${label}: ${left[at]} at ${at}, not ${right[at]}`);
}

export function assertRefused(call, name, path) {
  assert.throws(call, (error) => {
    assert.deepEqual([error.name, error.path], [name, path], error.message);
    assert.ok(error.message.includes(path), error.message);
    return true;
  });
}

export function roundTrip(stage, x) {
  const [encodeParams, decodeParams] = stage.getParams();
  const encoded = stage.encode(x, encodeParams);
  const decoded = stage.decode(encoded, decodeParams, undefined, x.shape);
  assert.deepEqual([decoded.dtype, decoded.shape], [x.dtype, x.shape], stage.name);
  return { encoded, decoded, seed: encodeParams.seed };
}

/** The generator that docs/encoding.md specifies. */
export function noise(key, position) {
  const [first, second] = key.data();
  let bits = Math.imul(position, 0x9e3779b9) + first;
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad) + second;
  return Math.imul(bits ^ (bits >>> 15), 0x735a2d97) >>> 0;
}

export const signsOf = (key, length) =>
  Array.from({ length }, (_, position) => (noise(key, position) >>> 31 ? -1 : 1));

/** Row `row` of the Hadamard matrix of order `padded`, times a vector that may be shorter. */
export function hadamardRow(values, row, padded) {
  const isOdd = (bits) => bits.toString(2).replaceAll('0', '').length % 2 === 1;
  const total = values.reduce((sum, value, at) => sum + (isOdd(row & at) ? -value : value), 0);
  return total / Math.sqrt(padded);
}

export const addAll = (summands) =>
  summands.reduce((sum, next) => tj.nest.map((a, b) => a.add(b), sum, next));

/** A chain of stages, each of which encodes the first compressible output of the one before. */
export function chain(first, ...others) {
  const root = new EncoderComposer(first);
  others.reduce((node, next) => node.addChild(next, node.stage.compressibleTensorsKeys[0]), root);
  return root.make();
}

export function sparseEncoder(...forValues) {
  const root = new EncoderComposer(stages.flatten());
  const split = root.addChild(stages.splitBySmallValue(), 'flattened_values');
  split.addChild(stages.differenceBetweenIntegers(), 'indices');
  forValues.reduce(
    (node, next) => node.addChild(next, node.stage.compressibleTensorsKeys[0]),
    split,
  );
  return root.make();
}

/** Adds 1/n in round n. */
export class PlusOneOverN {
  name = 'plus_one_over_n';
  compressibleTensorsKeys = ['values'];
  commutesWithSum = true;
  decodeNeedsInputShape = false;
  stateUpdateAggregationModes = {};

  initialState() {
    return { iteration: tj.scalar(1, 'int32') };
  }
  updateState({ iteration }) {
    return { iteration: iteration.add(1) };
  }
  getParams({ iteration }) {
    const params = { add: tj.div(1, iteration.astype('float32')) };
    return [params, params];
  }
  encode(x, { add }) {
    return [{ values: x.add(add) }, {}];
  }
  decode({ values }, { add }, numSummands) {
    return values.sub(add.mul(numSummands ?? 1));
  }
}

/** Its state is what each mode made of the last round's updates. */
export const statistics = {
  name: 'statistics',
  compressibleTensorsKeys: ['values'],
  commutesWithSum: true,
  decodeNeedsInputShape: false,
  stateUpdateAggregationModes: { total: 'SUM', least: 'MIN', most: 'MAX', firsts: 'STACK' },
  initialState: () => ({ a: tj.scalar(0), b: tj.scalar(0), c: tj.scalar(0), d: tj.scalar(0) }),
  updateState: (_, { total, least, most, firsts }) => ({
    a: total,
    b: least,
    c: most,
    d: firsts.mean(0),
  }),
  getParams: () => [{}, {}],
  encode: (x) => [
    { values: x },
    { total: x.sum(), least: x.min(), most: x.max(), firsts: x.get(0) },
  ],
  decode: ({ values }) => values,
};
