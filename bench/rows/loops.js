// Loops whose turns depend on each other, so that nothing but the cost of a turn counts.
import { uniform } from '../reference.js';

const stepCount = 100_000;

function swing(position, steps) {
  let velocity = 0;
  for (let step = 0; step < steps; step++) {
    velocity -= 0.001 * position;
    position += 0.001 * velocity;
  }
  return Float64Array.of(position);
}

export const whileLoop = {
  title: '100,000 steps of an oscillator in whileLoop',
  target: 0.5,
  reads: true,
  inputs: () => ({ start: 1, steps: stepCount }),
  expected: ({ start, steps }) => [swing(start, steps)],
  plain:
    ({ finish }, { start, steps }) =>
    () =>
      finish(swing(start, steps)),
  treejit({ api: tj, finish }, { start, steps }) {
    const turn = ({ step, position, velocity }) => {
      velocity = velocity.sub(position.mul(0.001));
      return { step: step.add(1), position: position.add(velocity.mul(0.001)), velocity };
    };
    const f = tj.jit((position, steps) => {
      const state = { step: tj.scalar(0, 'int32'), position, velocity: 0 };
      return tj.whileLoop(({ step }) => step.less(steps), turn, state).position;
    });
    const args = [tj.scalar(start, 'float64'), tj.scalar(steps, 'int32')];
    return () => finish(f(...args));
  },
};

function smooth(xs, ys = new Float64Array(xs.length)) {
  let mean = 0;
  for (let index = 0; index < xs.length; index++) ys[index] = mean = 0.9 * mean + 0.1 * xs[index];
  return ys;
}

export const scan = {
  title: 'A moving average of 100,000 numbers in scan',
  target: 0.5,
  inputs: () => uniform(stepCount, 1, -1, 1, Float64Array),
  expected: (xs) => [smooth(xs)],
  plain({ finish }, xs) {
    const ys = new Float64Array(xs.length);
    return () => finish(smooth(xs, ys));
  },
  treejit({ api: tj, tensor, finish }, data) {
    const xs = tensor(data, [stepCount]);
    const turn = (mean, x) => {
      const next = mean.mul(0.9).add(x.mul(0.1));
      return [next, next];
    };
    const f = tj.jit((xs) => tj.scan(turn, tj.scalar(0, 'float64'), xs)[1]);
    return () => finish(f(xs));
  },
};
