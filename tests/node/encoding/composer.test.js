import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { EncoderComposer, hadamardQuantization, identity, stages } from 'treejit/encoding';
import { assertClose, assertRefused, chain, PlusOneOverN, sample } from './support.js';

test('a key must be compressible and unused', () => {
  const root = new EncoderComposer(stages.uniformQuantization(4));
  assertRefused(() => root.addChild(stages.identity(), 'min_max'), 'ValueError', 'key');
  root.addChild(stages.bitpacking(4), 'quantized_values');
  assertRefused(() => root.addChild(stages.identity(), 'quantized_values'), 'ValueError', 'key');
  assertRefused(() => root.addParent(stages.flatten(), 'values'), 'ValueError', 'key');
});

test('what is no stage is refused by its missing member', () => {
  const make = (stage) => () => new EncoderComposer(stage);
  assertRefused(make(stages.flatten), 'ValueError', 'stage');
  assertRefused(make({ ...stages.flatten(), decode: null }), 'ValueError', 'stage.decode');
  const modeless = Object.assign(new PlusOneOverN(), {
    stateUpdateAggregationModes: { a: 'MEAN' },
  });
  assertRefused(make(modeless), 'ValueError', 'stage.stateUpdateAggregationModes');
});

test('make builds the descendants, and neither ancestors nor later children', () => {
  const child = new EncoderComposer(stages.identity());
  const parent = child.addParent(stages.flatten(), 'flattened_values');
  const encoders = [child.make(), parent.make()];
  child.addChild(stages.flatten(), 'identity_values');
  const pathsOf = (encoder) => {
    const [encoded] = encoder.encode(tj.ones([2, 2]), encoder.getParams()[0]);
    return tj.nest.flattenWithJoinedPaths(encoded).map(([path]) => path);
  };
  assert.deepEqual(encoders.map(pathsOf), [
    ['identity_values'],
    ['flattened_values/identity_values'],
  ]);
});

test('a stage is decoded after the sum only if all its ancestors commute too', () => {
  const encoder = chain(stages.flatten(), stages.uniformQuantization(4), new PlusOneOverN());
  assert.deepEqual(tj.nest.leaves(encoder.commutingStructure), [false, false, true]);
  const x = sample([3, 2], 1);
  const [encodeParams, decodeParams] = encoder.getParams(encoder.initialState());
  const [encoded, , shapes] = encoder.encode(x, encodeParams);
  const [paramsBefore, paramsAfter] = encoder.splitParamsByCommutingStructure(decodeParams);
  const [shapesBefore, shapesAfter] = encoder.splitShapesByCommutingStructure(shapes);
  assert.deepEqual(
    [paramsBefore.params, shapesBefore.shape, shapesAfter.shape],
    [null, null, [3, 2]],
  );
  assert.equal(paramsAfter.children.flattened_values.children.quantized_values.params, null);
  const summand = encoder.decodeBeforeSum(encoded, paramsBefore, shapesBefore);
  assert.deepEqual(Object.keys(summand), ['flattened_values']);
  const decoded = encoder.decode(encoded, decodeParams, shapes);
  assertClose(encoder.decodeAfterSum(summand, paramsAfter, 1, shapesAfter), decoded, 0);
  assertClose(decoded, x, 2 / 15);
});

test('an encoder fully commutes only if every stage does', () => {
  const fixed = stages.uniformQuantization(4, { minMax: [0, 1] });
  assert.equal(identity().fullyCommutesWithSum, true);
  assert.equal(chain(stages.flatten(), stages.hadamard(), fixed).fullyCommutesWithSum, true);
  assert.equal(hadamardQuantization(4).fullyCommutesWithSum, false);
});
