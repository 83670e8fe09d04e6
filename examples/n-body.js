// node examples/n-body.js [--small]
// A star cluster under its own gravity. The force is the gradient of the potential energy, and the
// whole run of leapfrog steps is one compiled call.
import assert from 'node:assert/strict';
import * as tj from 'treejit';

tj.setDefaultDtype('float64');
const count = process.argv.includes('--small') ? 64 : 1024;
const [steps, dt, softening] = [200, 0.005, 0.1];

function potential(positions, masses) {
  const gaps = positions.get(':', null).sub(positions);
  const distances = gaps
    .square()
    .sum(-1)
    .add(softening ** 2)
    .sqrt();
  // Each star also meets itself, which adds a constant.
  return tj.outer(masses, masses).div(distances).sum().div(-2);
}

const energy = tj.jit(({ positions, velocities }, masses) =>
  velocities.square().sum(-1).matmul(masses).div(2).add(potential(positions, masses)),
);

const simulate = tj.jit((start, masses) => {
  const leapfrog = ({ positions, velocities }) => {
    const halfway = positions.add(velocities.mul(dt / 2));
    const pull = tj.grad(potential)(halfway, masses).div(masses.get(':', null));
    const next = velocities.sub(pull.mul(dt));
    return { positions: halfway.add(next.mul(dt / 2)), velocities: next };
  };
  return tj.forLoop(tj.builtins.range(steps), leapfrog, start);
});

const keys = tj.random.split(tj.random.key(3), 3);
const masses = tj.random.uniform(keys[0], [count], { min: 0.5, max: 1.5 }).div(count);
const start = {
  positions: tj.random.normal(keys[1], [count, 3]).mul(0.5),
  velocities: tj.random.normal(keys[2], [count, 3]).mul(0.3),
};
const began = performance.now();
const end = simulate(start, masses);
console.log(`${steps} steps of ${count} stars in ${(performance.now() - began).toFixed(0)} ms`);

// The stars move, the energy stays, and with time reversed they go back to where they were.
const back = simulate({ ...end, velocities: end.velocities.neg() }, masses);
const distanceFromStart = ({ positions }) => positions.sub(start.positions).abs().max().item();
const drift = energy(end, masses).div(energy(start, masses)).sub(1).abs().item();
console.log(`relative change of energy: ${drift.toExponential(1)}`);
console.log(`error after running back: ${distanceFromStart(back).toExponential(1)}`);
assert.ok(distanceFromStart(end) > 0.5 && drift < 1e-4 && distanceFromStart(back) < 1e-9);
