// Simulated events, as batches of { pairs: { s12, s23 }, weight }.
import * as tj from 'treejit';
import { helicityCosine, intensity, masses, parentMass } from './model.js';

const candidatesPerDraw = 100_000;
// Above the intensity's peak anywhere in the physical region.
export const intensityBound = 60;

export const ranges = {
  s12: [(masses[1] + masses[2]) ** 2, (parentMass - masses[3]) ** 2],
  s23: [(masses[2] + masses[3]) ** 2, (parentMass - masses[1]) ** 2],
};

const uniform = (key, [min, max]) =>
  tj.random.uniform(key, [candidatesPerDraw], { min, max, dtype: 'float64' });

const drawUniform = tj.jit(function drawUniform(key) {
  const [first, second] = tj.random.split(key, 3);
  const pairs = { s12: uniform(first, ranges.s12), s23: uniform(second, ranges.s23) };
  return { pairs, isKept: helicityCosine(pairs, [1, 2, 3]).abs().less(1) };
});

const drawDecays = tj.jit(function drawDecays(key, parameters) {
  const { pairs, isKept } = drawUniform(key);
  const heights = uniform(tj.random.split(key, 3)[2], [0, intensityBound]);
  return { pairs, isKept: isKept.logicalAnd(heights.less(intensity(parameters, pairs))) };
});

function* keptPoints(seed, parameters) {
  for (let round = 0; ; round++) {
    const key = tj.random.foldIn(tj.random.key(seed), round);
    const { pairs, isKept } = parameters ? drawDecays(key, parameters) : drawUniform(key);
    yield [pairs.s12.data(), pairs.s23.data(), isKept.data()];
  }
}

// Uniform over the physical region, or distributed as the intensity if there are parameters. The
// last batch is shorter.
export function* simulate({ count, batchSize, seed, parameters = null }) {
  const points = keptPoints(seed, parameters);
  let [s12, s23, isKept] = points.next().value;
  let next = 0;
  for (let start = 0; start < count; start += batchSize) {
    const size = Math.min(batchSize, count - start);
    const pairs = { s12: new Float64Array(size), s23: new Float64Array(size) };
    for (let filled = 0; filled < size; next++) {
      if (next === candidatesPerDraw) [[s12, s23, isKept], next] = [points.next().value, 0];
      if (!isKept[next]) continue;
      pairs.s12[filled] = s12[next];
      pairs.s23[filled++] = s23[next];
    }
    yield { pairs: tj.nest.map((x) => tj.tensor(x), pairs), weight: tj.ones([size], 'float64') };
  }
}

// The same events, made anew on each pass, so that only one batch is ever in memory.
export function stream(options) {
  const [example] = simulate({ ...options, count: 1 });
  return tj.data.fromIterable(() => simulate(options), tj.specOf(example, { batch: true }));
}
