import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { intensityBound, simulate } from '../../examples/amplitude/events.js';
import { fitAmplitudes } from '../../examples/amplitude/fit.js';
import { createLikelihood, terms } from '../../examples/amplitude/likelihood.js';
import { intensity, trueParameters } from '../../examples/amplitude/model.js';

const events = {
  pairs: { s12: Float64Array.of(1, 2, 1.5), s23: Float64Array.of(0.6, 0.9, 1.2) },
  weight: Float64Array.of(1, 1, 1),
};
const firstEvents = (count) => tj.nest.map((x) => tj.tensor(x.slice(0, count)), events);
const assertClose = (actual, expected) =>
  assert.ok(Math.abs(actual / expected - 1) < 1e-10, `${actual}, not ${expected}`);

test('the intensity and the likelihood have their check values', () => {
  const expected = [1.75328981039, 0.0800906198822, 0.246546317477];
  for (const f of [intensity, tj.jit(intensity)]) {
    f(trueParameters(), firstEvents(3).pairs)
      .data()
      .forEach((value, k) => assertClose(value, expected[k]));
  }
  const [vector, unravel] = tj.nest.ravel(trueParameters());
  const likelihood = createLikelihood(unravel, {
    data: [firstEvents(2)],
    monteCarlo: [firstEvents(3)],
  });
  assertClose(likelihood.valueAndGradient(vector)[0], 1.23054339605);
});

test('the bound for accepting events is above the intensity', () => {
  const [{ pairs }] = simulate({ count: 200_000, batchSize: 200_000, seed: 5 });
  const peak = tj.jit(intensity)(trueParameters(), pairs).max().item();
  assert.ok(peak < 0.95 * intensityBound, `peak ${peak}`);
});

test('a fit recovers the generating parameters, and traces each function once', async () => {
  const fit = await fitAmplitudes({ dataCount: 5000, monteCarloCount: 200_000, batchSize: 4096 });
  for (const { name, generated, fitted, error } of fit.parameters) {
    assert.ok(Math.abs(fitted - generated) < 3 * error, `${name}: ${fitted} ± ${error}`);
  }
  assert.deepEqual(
    fit.functions.map((f) => f.stats().traces),
    [1, 1, 1, 1],
  );
  assert.equal(fit.picture.match(/<circle/g).length, 120);
});

test('a likelihood in one function, with its gradient, passes over the events at most 3 times', () => {
  const count = 54_321;
  const likelihood = (parameters, data, monteCarlo) =>
    terms.monteCarlo(parameters, monteCarlo).log().mul(count).sub(terms.data(parameters, data));
  const vector = tj.spec([count], 'float64');
  const batch = { pairs: { s12: vector, s23: vector }, weight: vector };
  const { kernels } = tj.jit(tj.valueAndGrad(likelihood)).concrete(trueParameters(), batch, batch);
  const passes = kernels
    .split('\n')
    .filter((line) => line.startsWith('kernel') && line.includes(count));
  assert.ok(passes.length >= 2 && passes.length <= 3, passes.join('\n'));
});
