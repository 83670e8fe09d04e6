import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import {
  asGatherEncoder,
  asSimpleEncoder,
  encodeTree,
  stages,
  hadamardQuantization,
  identity,
  uniformQuantization,
} from 'treejit/encoding';
import { assertClose, assertRefused, chain, sample, sparseEncoder, statistics } from './support.js';

const entry = (key) => `payload[${JSON.stringify(key)}]`;
const int32 = (values) => tj.tensor(values, { dtype: 'int32' });

test('a wrapper needs an encoder and a fully known spec', () => {
  for (const wrap of [asSimpleEncoder, asGatherEncoder]) {
    assertRefused(() => wrap(stages.identity(), tj.spec([2])), 'ValueError', 'encoder');
    for (const spec of [tj.spec([null]), tj.spec(['n']), tj.spec(null), tj.ones([2]), undefined]) {
      assertRefused(() => wrap(identity(), spec), 'ValueError', 'spec');
    }
    assertRefused(() => wrap(identity(), { rate: 0.1 }), 'ValueError', 'spec.rate');
  }
});

test('inputs that do not fit, or are not finite, are refused by path', () => {
  const simple = asSimpleEncoder(uniformQuantization(4, { minMax: [0, 1] }), { w: tj.spec([2]) });
  assertRefused(() => simple.encode({ w: tj.ones([3]) }), 'ShapeError', 'x.w');
  assertRefused(() => simple.encode({ w: tj.ones([2], 'float64') }), 'DTypeError', 'x.w');
  assert.throws(() => simple.encode({ v: tj.ones([2]) }), tj.StructureError);
  for (const bad of [NaN, Infinity, -Infinity]) {
    assertRefused(() => simple.encode({ w: tj.tensor([0, bad]) }), 'ValueError', 'x.w');
    assertRefused(() => encodeTree(identity(), [tj.scalar(bad)]), 'ValueError', 'x[0]');
  }
});

test('a malformed payload is refused by path, and a good one is taken afterwards', () => {
  const x = sample([7], 1);
  const gather = asGatherEncoder(hadamardQuantization(8), { w: tj.specOf(x) });
  const [encodeParams, before, after] = gather.getParams();
  const [payload] = gather.encode({ w: x }, encodeParams);
  const [range, words] = Object.keys(payload);
  const cases = [
    [range, tj.tensor([0, 1, 2]), 'ShapeError'],
    [range, tj.tensor([0, 1], { dtype: 'float64' }), 'DTypeError'],
    [range, tj.tensor([0, NaN]), 'FormatError'],
    [range, tj.tensor([-Infinity, 1]), 'FormatError'],
    [range, tj.tensor([1, 0]), 'FormatError'],
    [range, null, 'ValueError'],
    [words, int32([[1], [2]]), 'ShapeError'],
    [words, int32([[1], [2 ** 28], [3]]), 'FormatError'],
    ['w/extra', x, 'StructureError'],
  ];
  for (const [key, value, name] of cases) {
    assertRefused(
      () => gather.decodeBeforeSum({ ...payload, [key]: value }, before),
      name,
      entry(key),
    );
  }
  const partial = { [range]: payload[range] };
  assertRefused(() => gather.decodeBeforeSum(partial, before), 'StructureError', entry(words));
  assertRefused(() => gather.decodeBeforeSum(null, before), 'StructureError', 'payload');

  const sum = gather.decodeBeforeSum(payload, before);
  assert.throws(() => gather.decodeAfterSum(payload, after, 1), tj.StructureError);
  assert.throws(() => gather.decodeAfterSum(sum, before, 1), /params/);
  for (const count of [0, 1.5, undefined, tj.scalar(NaN)]) {
    assertRefused(() => gather.decodeAfterSum(sum, after, count), 'ValueError', 'numSummands');
  }
  assertClose(gather.decodeAfterSum(sum, after, tj.scalar(1, 'int32')).w, x, 0.03);
});

test('a sparse payload whose parts disagree is refused by path', () => {
  const encoder = sparseEncoder(stages.uniformQuantization(4), stages.bitpacking(4));
  const simple = asSimpleEncoder(encoder, tj.spec([5]));
  const [payload] = simple.encode(tj.tensor([0, 1, 0, 2, 0]));
  const [steps, range, words, shape] = Object.keys(payload);
  const cases = [
    [steps, int32([1, 4]), steps],
    [steps, int32([1, 0]), steps],
    [steps, int32([-1, 2]), steps],
    [steps, int32([1, 1, 1]), range],
    [range, tj.tensor([1, 2, 3]), range],
    [words, int32([[1], [1]]), words],
    [shape, int32([2 ** 30]), words],
    [shape, int32([-1]), words],
  ];
  for (const [key, value, blamed] of cases) {
    assertRefused(() => simple.decode({ ...payload, [key]: value }), 'FormatError', entry(blamed));
  }
  assertClose(simple.decode(payload), [0, 1, 0, 2, 0], 1e-6);
});

test('bad state and updates are refused before the state changes', () => {
  const gather = asGatherEncoder(chain(statistics), tj.spec([2]));
  const state = gather.initialState();
  const [, updates] = gather.encode(tj.ones([2]), []);
  const aggregate = (other) => () =>
    gather.aggregateStateUpdates([updates, updates.with(1, other)]);
  assertRefused(aggregate(tj.scalar(NaN)), 'ValueError', 'senders[1][1]');
  assertRefused(aggregate(tj.ones([2])), 'ShapeError', 'senders[1][1]');
  assertRefused(() => gather.updateState(state, []), 'StructureError', 'updates');
  const spoilt = updates.with(2, tj.scalar(Infinity));
  assertRefused(() => gather.updateState(state, spoilt), 'ValueError', 'updates[2]');
  assertRefused(() => gather.getParams(state.with(3, tj.ones([1]))), 'ShapeError', 'state[3]');
});

test('paths that collide, and constants that change, are refused', () => {
  const tree = { 'a/b': tj.scalar(1), a: { b: tj.scalar(2) } };
  const path = entry('a/b/encoded_tensors/identity_values');
  assertRefused(() => encodeTree(identity(), tree), 'ValueError', path);
  let round = 0;
  const drifting = { ...stages.identity(), getParams: () => [{ shift: round++ }, {}] };
  const gather = asGatherEncoder(chain(drifting), tj.spec([]));
  assertRefused(() => gather.getParams(), 'ValueError', 'params.params.shift');
});
