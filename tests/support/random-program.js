// Random programs that run on treejit and on the oracle alike, at any sizes `n` and `m`.
import assert from 'node:assert/strict';
import * as oracle from './oracle.js';
import { controlSteps, steps } from './program-steps.js';
import { seeded } from './seeded.js';

// Keeps the oracle quick. A label counts as the largest size that tests give it.
const maxElements = 6000;
const weight = (shape) =>
  shape.reduce((count, size) => {
    if (typeof size === 'number') return count * Math.max(size, 1);
    const numbers = (size.match(/(?<![[:])\b\d+\b(?![:\]])/g) ?? []).map(Number);
    return count * numbers.reduce((a, b) => a * Math.max(b, 1), 17 ** size.match(/[nm]/g).length);
  }, 1);

function randomInputs({ pick, chance }, floats) {
  const [k, j] = [pick([2, 3, 4, 5, 8, 9]), pick([1, 3, 6, 12, 19])];
  const shapes = [
    ['n', k],
    ['n', k],
    ['n'],
    [k],
    [k, j],
    ['n', 1],
    ['m', 'n'],
    ['m', k],
    [],
    [2, 'n', j],
  ];
  const float = pick(floats);
  const dtype = () => (chance(0.8) ? float : pick([...floats, 'int32', 'bool']));
  return [
    { shape: ['n', k], dtype: float },
    ...Array.from({ length: 4 }, () => ({ shape: pick(shapes), dtype: dtype() })),
    { shape: pick([['m'], [j], [], ['n', k]]), dtype: 'int32' },
  ].map((input) => ({ ...input, exact: true }));
}

export function randomProgram(
  seed,
  { floats = ['float32', 'float64'], hasControlFlow = true } = {},
) {
  const choices = hasControlFlow ? [...steps, ...controlSteps] : steps;
  const random = seeded(seed);
  const inputs = randomInputs(random, floats);
  const values = [...inputs];
  // Recent values are likelier, which makes chains as well as shared values.
  const find = (suits) => {
    const found = values.filter(suits);
    return random.pick(random.chance(0.6) ? found.slice(-3) : found);
  };
  for (const count = inputs.length + 4 + random.below(24); values.length < count;) {
    const x = find(() => true);
    const step = random.pick(choices)(random, x, find, floats);
    if (!step || weight(step.shape ?? x.shape) > maxElements) continue;
    const operands = [x, ...(step.others ?? [])];
    const exact = step.exact !== false && operands.every((operand) => operand.exact);
    const sources = operands.map((operand) => values.indexOf(operand));
    values.push({ shape: x.shape, dtype: x.dtype, ...step, exact, sources });
  }
  const isUsed = (index) => values.some((value) => value.sources?.includes(index));
  const outputs = [...values.keys()].filter(
    (index) => (index >= inputs.length && !isUsed(index)) || random.chance(0.08),
  );

  const lines = values.map(
    ({ name = 'input', sources = [], dtype, shape }, index) =>
      `v${index}: ${dtype}[${shape}] = ${name} (${sources.map((source) => `v${source}`)})`,
  );
  return {
    text: `seed ${seed}\n${lines.join('\n')}\nreturn ${outputs.map((index) => `v${index}`)}`,

    run(lib, tensors) {
      const results = [...tensors];
      for (const { run, sources } of values.slice(inputs.length)) {
        results.push(run(lib, ...sources.map((source) => results[source])));
      }
      return outputs.map((index) => results[index]);
    },

    // Arguments for `tensor`, of either library.
    inputsAt(sizes) {
      return inputs.map(({ shape: labels, dtype }) => {
        const shape = labels.map((size) => sizes[size] ?? size);
        const draws = {
          bool: () => random.chance(0.5),
          int32: () => random.below(15) - 5,
        };
        const length = shape.reduce((a, b) => a * b, 1);
        return [
          Array.from({ length }, draws[dtype] ?? (() => 4 * random.unit() - 2)),
          { shape, dtype },
        ];
      });
    },

    // 0, 1, equal sizes and odd sizes all come up.
    randomSizes: () => ({
      n: random.pick([0, 1, 2, 3, 4, 7, 8, 13, 17]),
      m: random.pick([0, 1, 3, 4, 7, 16]),
    }),
  };
}

export const expectedResults = (program, inputs) =>
  program.run(
    oracle,
    inputs.map((input) => oracle.tensor(...input)),
  );

// `tolerance` widens the oracle's bounds for a device whose arithmetic is less exact.
export function assertMatches({ shape, dtype, data }, expected, context, tolerance = 1) {
  assert.deepEqual([shape, dtype], [expected.shape, expected.dtype], context);
  const wrong = expected.data.findIndex((value, index) => {
    const isSame = data[index] === value || Object.is(data[index], value);
    return !isSame && !(Math.abs(data[index] - value) <= tolerance * expected.error);
  });
  assert.ok(
    wrong < 0,
    `element ${wrong} is ${data[wrong]}, not ${expected.data[wrong]} ± ${expected.error}: ${context}`,
  );
}
