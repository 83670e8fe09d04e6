// Simulates a data set, fits the model to it from a wrong start, and compares the two.
import * as tj from 'treejit';
import { plot } from '../support/plot.js';
import { progress } from '../support/progress.js';
import { ranges, simulate, stream } from './events.js';
import { createLikelihood } from './likelihood.js';
import { minimize } from './minimize.js';
import { intensity, trueParameters } from './model.js';

const bins = 60;

// The weight in each bin of s12 and of s23.
const histograms = tj.jit(
  function histograms({ pairs, weight }) {
    const fill = (s, [low, high]) => {
      const bin = s
        .sub(low)
        .mul(bins / (high - low))
        .astype('int32');
      return tj.zeros([bins], 'float64').scatterAdd(bin, weight, 0);
    };
    return { s12: fill(pairs.s12, ranges.s12), s23: fill(pairs.s23, ranges.s23) };
  },
  { dynamic: 'batch' },
);

const reweighted = tj.jit(
  function reweighted({ pairs, weight }, parameters) {
    return { pairs, weight: weight.mul(intensity(parameters, pairs)) };
  },
  { dynamic: 'batch' },
);

function plotProjections({ data, monteCarlo }, parameters) {
  const total = (parts) => parts.reduce((a, b) => tj.nest.map(tj.add, a, b));
  const seen = total(data.map((batch) => histograms(batch)));
  const expected = total(
    Array.from(monteCarlo, (batch) => histograms(reweighted(batch, parameters))),
  );
  const panels = Object.entries(ranges).map(([name, [low, high]]) => {
    const x = Array.from({ length: bins }, (_, bin) => low + ((bin + 0.5) * (high - low)) / bins);
    const fitted = expected[name].mul(seen[name].sum().div(expected[name].sum()));
    return {
      xLabel: `${name} (GeV²)`,
      yLabel: 'events',
      series: [
        { label: 'fit', x, y: fitted.toArray() },
        { label: 'data', x, y: seen[name].toArray(), errors: seen[name].sqrt().toArray() },
      ],
    };
  });
  return plot(panels);
}

export async function fitAmplitudes({ dataCount, monteCarloCount, batchSize, streams = false }) {
  const truth = trueParameters();
  await progress(`Simulating ${dataCount} data and ${monteCarloCount} Monte-Carlo events`);
  const uniform = { count: monteCarloCount, batchSize, seed: 2 };
  const events = {
    data: [...simulate({ count: dataCount, batchSize, seed: 1, parameters: truth })],
    monteCarlo: streams ? stream(uniform) : [...simulate(uniform)],
  };

  const [trueVector, unravel] = tj.nest.ravel(truth);
  const likelihood = createLikelihood(unravel, events);
  const names = tj.nest.flattenWithJoinedPaths(truth, '.').map(([path]) => path);
  const offsets = tj.tensor(
    names.map((name) => (name.endsWith('mass') ? 0.01 : 0.2)),
    { dtype: 'float64' },
  );
  const start = trueVector.mul(offsets.add(1));
  const firstGuess = tj
    .eye(names.length, undefined, { dtype: 'float64' })
    .mul(start.mul(offsets).square())
    .mul(100 / dataCount);
  const { point } = await minimize(likelihood.valueAndGradient, start, firstGuess, {
    onStep: (step, value) => step % 5 === 0 && progress(`Step ${step}: NLL ${value.toFixed(3)}`),
  });

  // The finite Monte-Carlo sample adds an error of its own, which the Hessian does not hold.
  const errors = tj.inv(likelihood.hessian(point)).diagonal().sqrt();
  const columns = [trueVector, point, errors].map((vector) => vector.toArray());
  const parameters = names.map((name, index) => {
    const [generated, fitted, error] = columns.map((column) => column[index]);
    return { name, generated, fitted, error };
  });
  return {
    parameters,
    functions: likelihood.functions,
    picture: plotProjections(events, unravel(point)),
  };
}

export function report({ parameters, functions }) {
  const rows = parameters.map(({ name, generated, fitted, error }) => {
    const numbers = [generated, fitted, error].map((x) => x.toFixed(4).padStart(7));
    const pull = ((fitted - generated) / error).toFixed(1).padStart(4);
    return `${name.padEnd(12)} true ${numbers[0]}  fit ${numbers[1]} ± ${numbers[2]}  (${pull} σ)`;
  });
  return [...rows, ...functions.map((f) => f.explain().split('\n')[0])].join('\n');
}
