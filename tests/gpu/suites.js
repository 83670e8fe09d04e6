// The conformance table and the random programs, for a device without 64-bit types.
import { test } from 'node:test';
import { cases } from '../conformance/cases.js';
import { testConformance } from '../conformance/suite.js';
import { assertMatches, expectedResults, randomProgram } from '../support/random-program.js';
import { tj } from './treejit.js';

// The oracle's bounds allow elementary functions 4 ULP, and a GPU gets 8.
const tolerance = 2;

// uint32 and int32 meet as int64.
function needsInt64({ runs: [{ inputs, outputs }], op }) {
  const dtypes = [...inputs, ...outputs].map(([dtype]) => dtype);
  const mixesSigns = op !== 'astype' && dtypes.includes('uint32') && dtypes.includes('int32');
  return mixesSigns || dtypes.some((dtype) => dtype.endsWith('int64'));
}

/**
 * Software adapters compile slowly, so derivatives and batching are checked for only one case in
 * `stride`. Set ALL_CASES to check them all.
 */
export function testConformanceOn(device, stride) {
  testConformance({
    place: (tensor) => tensor.to(device),
    hasDouble: false,
    accepts: (row) => !needsInt64(row),
    skipsTransforms: (row) => !process.env.ALL_CASES && cases.indexOf(row) % stride !== 0,
  });
}

/** Set PROGRAMS and FIRST_SEED to search further, or to run one failing seed again. */
export function testRandomProgramsOn(device, count) {
  const firstSeed = Number(process.env.FIRST_SEED ?? 0);
  const endSeed = firstSeed + Number(process.env.PROGRAMS ?? count);
  test('random programs agree with the oracle', async () => {
    for (let seed = firstSeed; seed < endSeed; seed++) {
      const program = randomProgram(seed, { floats: ['float32'], hasControlFlow: false });
      const run = tj.jit((tensors) => program.run(tj, tensors), { dynamic: 'batch' });
      for (let call = 0; call < 3; call++) {
        const sizes = program.randomSizes();
        const inputs = program.inputsAt(sizes);
        const expected = expectedResults(program, inputs);
        const results = run(inputs.map((input) => tj.tensor(...input).to(device)));
        for (const [index, result] of results.entries()) {
          const found = { shape: result.shape, dtype: result.dtype, data: await result.read() };
          const context = `output ${index} at n = ${sizes.n}, m = ${sizes.m}, ${program.text}`;
          assertMatches(found, expected[index], context, tolerance);
        }
      }
    }
  });
}
