import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { simulate, stream } from '../../examples/amplitude/events.js';
import { terms } from '../../examples/amplitude/likelihood.js';
import { trueParameters } from '../../examples/amplitude/model.js';

test('ten million events stream through one staged loop in under 1 GB', () => {
  const [count, sampleCount] = [10_000_000, 200_000];
  const slopes = tj.valueAndGrad(terms.monteCarlo);
  const integrate = tj.jit((parameters, events) => {
    const zeros = [tj.scalar(0, 'float64'), tj.nest.map((x) => tj.zerosLike(x), parameters)];
    return tj.forLoop(
      events,
      (sums, batch) => tj.nest.map(tj.add, sums, slopes(parameters, batch)),
      zeros,
    );
  });
  const [total, gradient] = integrate(
    trueParameters(),
    stream({ count, batchSize: 65_000, seed: 3 }),
  );

  const [sample] = simulate({ count: sampleCount, batchSize: sampleCount, seed: 4 });
  const [sampleTotal, sampleGradient] = slopes(trueParameters(), sample);
  const ratio = (large, small) => large.item() / count / (small.item() / sampleCount);
  assert.ok(Math.abs(ratio(total, sampleTotal) - 1) < 0.02);
  assert.ok(Math.abs(ratio(gradient.rho.width, sampleGradient.rho.width) - 1) < 0.05);
  assert.equal(integrate.stats().traces, 1);
  assert.ok(process.resourceUsage().maxRSS < 2 ** 20, `${process.resourceUsage().maxRSS} KiB`);
});
