// node examples/ode-fit.js
// Recovers the rates of a predator-prey model from noisy counts. The solver is a scan, and the fit
// takes the Jacobian through all of its steps.
import * as tj from 'treejit';

tj.setDefaultDtype('float64');

const names = ['prey birth', 'predation', 'predator death', 'predator growth'];
const trueRates = [1.1, 0.4, 0.4, 0.1];
const [sampleCount, stepsPerSample, dt, noise] = [60, 20, 0.0125, 0.05];

// The Lotka-Volterra equations, for the logarithms of the two populations.
function slope(rates, logs) {
  const [birth, predation, death, growth] = rates.unstack();
  const [prey, predators] = logs.exp().unstack();
  return tj.stack([birth.sub(predation.mul(predators)), growth.mul(prey).sub(death)]);
}

function rungeKutta(rates, logs) {
  const k1 = slope(rates, logs);
  const k2 = slope(rates, logs.add(k1.mul(dt / 2)));
  const k3 = slope(rates, logs.add(k2.mul(dt / 2)));
  const k4 = slope(rates, logs.add(k3.mul(dt)));
  return logs.add(
    k1
      .add(k2.add(k3).mul(2))
      .add(k4)
      .mul(dt / 6),
  );
}

function trajectory(rates) {
  const toNextSample = (logs) => {
    const next = tj.forLoop(tj.builtins.range(stepsPerSample), (y) => rungeKutta(rates, y), logs);
    return [next, next];
  };
  return tj.scan(toNextSample, tj.log([10, 5]), null, { length: sampleCount })[1];
}

const errors = tj.random.normal(tj.random.key(1), [sampleCount, 2]).mul(noise);
const observed = tj.jit(trajectory)(tj.tensor(trueRates)).add(errors);
const residuals = (rates) => trajectory(rates).sub(observed).div(noise).reshape([-1]);

// Levenberg-Marquardt: a step that helps is kept, and any other raises the damping.
function improve({ rates, chiSquared, damping, steps }) {
  const jacobian = tj.jacobian(residuals)(rates);
  const curvature = jacobian.transpose().matmul(jacobian);
  const damped = curvature.add(tj.eye(4).mul(curvature).mul(damping));
  const trial = rates.sub(tj.solve(damped, residuals(rates).matmul(jacobian)));
  const trialChiSquared = residuals(trial).square().sum();
  const outcome = tj.cond(
    trialChiSquared.less(chiSquared.sub(1e-6)),
    () => ({ rates: trial, chiSquared: trialChiSquared, damping: damping.div(3) }),
    () => ({ rates, chiSquared, damping: damping.mul(10) }),
  );
  return { ...outcome, steps: steps.add(1) };
}

// The whole fit is one compiled call.
const fit = tj.jit((rates) => {
  const start = {
    rates,
    chiSquared: residuals(rates).square().sum(),
    damping: tj.scalar(1),
    steps: tj.scalar(0),
  };
  const best = tj.whileLoop(({ damping }) => damping.less(1e4), improve, start);
  const jacobian = tj.jacobian(residuals)(best.rates);
  return { ...best, errors: tj.inv(jacobian.transpose().matmul(jacobian)).diagonal().sqrt() };
});

const result = tj.nest.map((x) => x.toArray(), fit(tj.tensor([0.8, 0.3, 0.5, 0.15])));
console.log(
  `${result.steps} steps; chi-squared ${result.chiSquared.toFixed(1)} for ${2 * sampleCount} counts`,
);
names.forEach((name, index) => {
  const [rate, error, truth] = [result.rates[index], result.errors[index], trueRates[index]];
  console.log(`${name.padEnd(16)} ${rate.toFixed(4)} ± ${error.toFixed(4)}   (true: ${truth})`);
  if (!(Math.abs(rate - truth) < 4 * error)) process.exitCode = 1;
});
