// node examples/kalman-filter.ts [--small]      (Node 22.18 or later runs TypeScript)
// Tracks a point in the plane from noisy positions. The filter is a scan, and the two noise levels
// are found by Newton's method on its likelihood, with derivatives through every step.
/// <reference types="node" />
import assert from 'node:assert/strict';
import * as tj from 'treejit';
import type { Tensor } from 'treejit';

interface Belief {
  /** x, y and their velocities. */
  mean: Tensor;
  covariance: Tensor;
}

tj.setDefaultDtype('float64');
const steps = process.argv.includes('--small') ? 1000 : 20_000;
const truth = { kick: 0.05, blur: 2 };

const motion = tj.eye(4).add(tj.eye(4, 4, { k: 2 }));
const sensor = tj.eye(2, 4);
// A kick changes a velocity, and half as much the position.
const kicking = tj.concat([tj.eye(2).div(2), tj.eye(2)]);

/** The estimated states, and the negative log-likelihood, for the logarithms of the noise levels. */
function filter(logNoise: Tensor, seen: Tensor): { states: Tensor; cost: Tensor } {
  const variances = logNoise.mul(2).exp();
  const processNoise = kicking.matmul(kicking.transpose()).mul(variances.get(0));
  const sensorNoise = tj.eye(2).mul(variances.get(1));

  const update = (belief: Belief, position: Tensor): [Belief, { state: Tensor; cost: Tensor }] => {
    const mean = motion.matmul(belief.mean);
    const spread = motion.matmul(belief.covariance).matmul(motion.transpose()).add(processNoise);
    const surprise = position.sub(sensor.matmul(mean));
    const cross = sensor.matmul(spread);
    const expected = cross.matmul(sensor.transpose()).add(sensorNoise);
    const gain = tj.solve(expected, cross).transpose();
    const state = mean.add(gain.matmul(surprise));
    const halfLogDeterminant = tj.cholesky(expected).diagonal().log().sum();
    const cost = surprise.matmul(tj.solve(expected, surprise)).div(2).add(halfLogDeterminant);
    return [
      { mean: state, covariance: spread.sub(gain.matmul(cross)) },
      { state, cost },
    ];
  };
  const prior: Belief = { mean: tj.zeros([4]), covariance: tj.eye(4).mul(100) };
  const [, { state, cost }] = tj.scan(update, prior, seen);
  return { states: state, cost: cost.sum() };
}

const [kickKey, blurKey] = tj.random.split(tj.random.key(7));
const kicks = tj.random.normal(kickKey, [steps, 2]).mul(truth.kick);
const path = kicks.cumulativeSum(0).sub(kicks.div(2)).cumulativeSum(0);
const seen = path.add(tj.random.normal(blurKey, [steps, 2]).mul(truth.blur));

const cost = (logNoise: Tensor) => filter(logNoise, seen).cost;
const newtonStep = tj.jit((logNoise: Tensor) => {
  const curvature = tj.hessian(cost)(logNoise);
  return {
    logNoise: logNoise.sub(tj.solve(curvature, tj.grad(cost)(logNoise)).clip(-1, 1)),
    errors: tj.inv(curvature).diagonal().sqrt(),
  };
});

let fit = newtonStep(tj.log([0.1, 1]));
for (let turn = 0; turn < 7; turn++) fit = newtonStep(fit.logNoise);

Object.entries(truth).forEach(([name, level], index) => {
  const [found, error] = [fit.logNoise.get(index).exp().item(), fit.errors.get(index).item()];
  console.log(`${name} ${found.toFixed(4)} ± ${(found * error).toFixed(4)}   (true: ${level})`);
  assert.ok(Math.abs(Math.log(found / level)) < 4 * error);
});

const distance = (positions: Tensor) => positions.sub(path).square().mean().sqrt().item();
const filtered = distance(tj.jit(filter)(fit.logNoise, seen).states.get(':', ':2'));
console.log(`position error: ${distance(seen).toFixed(2)} seen, ${filtered.toFixed(2)} filtered`);
assert.ok(filtered < 0.55 * distance(seen));
