// Set PROGRAMS and FIRST_SEED to search further, or to run one failing seed again.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import * as oracle from '../support/oracle.js';
import { assertMatches, expectedResults, randomProgram } from '../support/random-program.js';

const firstSeed = Number(process.env.FIRST_SEED ?? 0);
const seeds = Array.from({ length: Number(process.env.PROGRAMS ?? 60) }, (_, k) => firstSeed + k);

const contents = (tensor) => ({ shape: tensor.shape, dtype: tensor.dtype, data: tensor.data() });

test('compiled, interpreted and eager runs of random programs agree with the oracle', () => {
  for (const seed of seeds) {
    const program = randomProgram(seed);
    const eager = (tensors) => program.run(tj, tensors);
    const forms = {
      eager,
      compiled: tj.jit(eager),
      interpreted: tj.jit(eager, { compile: false }),
      batch: tj.jit(eager, { dynamic: 'batch' }),
    };
    for (let call = 0; call < 4; call++) {
      const sizes = program.randomSizes();
      const inputs = program.inputsAt(sizes);
      const expected = expectedResults(program, inputs);
      const tensors = inputs.map((input) => tj.tensor(...input));
      for (const [form, run] of Object.entries(forms)) {
        const context = `${form} at n = ${sizes.n}, m = ${sizes.m}, ${program.text}`;
        run(tensors).forEach((result, index) => {
          assertMatches(contents(result), expected[index], `output ${index}, ${context}`);
        });
      }
    }
  }
});

// A number that every float result counts toward. Programs with no such result give 0.
function objective(lib, program, tensors) {
  const results = program.run(lib, tensors).filter((result) => result.dtype === 'float64');
  const totals = [tensors[0], ...results].map((x) => lib.sum(lib.tanh(x), [...x.shape.keys()]));
  return totals.reduce((a, b) => lib.add(a, b));
}

test('gradients of random programs agree with finite differences of the oracle', () => {
  let compared = 0;
  for (const seed of seeds) {
    const program = randomProgram(seed + 1e6, { floats: ['float64'] });
    const gradient = (floats, all) =>
      tj.grad((xs) =>
        objective(
          tj,
          program,
          xs.map((x, index) => x ?? all[index]),
        ),
      )(floats);
    const jitted = tj.jit(gradient);
    for (const run of [gradient, jitted, jitted]) {
      const sizes = program.randomSizes();
      const inputs = program.inputsAt(sizes);
      const isFloat = inputs.map(([, { dtype }]) => dtype === 'float64');
      const direction = program.inputsAt(sizes).map(([data]) => data);
      const moved = (step) => {
        const tensors = inputs.map(([data, type], k) =>
          oracle.tensor(isFloat[k] ? data.map((x, at) => x + step * direction[k][at]) : data, type),
        );
        return objective(oracle, program, tensors).data[0];
      };
      const [expected, coarser] = [1e-6, 3e-6].map(
        (step) => (moved(step) - moved(-step)) / (2 * step),
      );
      const tolerance = 1e-5 * (1 + Math.abs(expected));
      // Differences that disagree have a jump or a kink between them.
      if (!(Math.abs(expected - coarser) < tolerance / 10)) continue;

      const tensors = inputs.map((input) => tj.tensor(...input));
      const slopes = run(
        tensors.map((x, k) => (isFloat[k] ? x : null)),
        tensors,
      );
      const terms = slopes.flatMap((slope, k) =>
        Array.from(slope?.data() ?? [], (x, at) => x * direction[k][at]),
      );
      const actual = terms.reduce((a, b) => a + b, 0);
      const context = `n = ${sizes.n}, m = ${sizes.m}, ${program.text}`;
      assert.ok(
        Math.abs(actual - expected) < tolerance,
        `${actual}, not ${expected}, at ${context}`,
      );
      compared++;
    }
  }
  assert.ok(compared > 2 * seeds.length);
});
