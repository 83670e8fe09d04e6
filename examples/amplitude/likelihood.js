// The negative log-likelihood, -α (Σ w ln f - W ln I), where I is the mean intensity of the
// Monte-Carlo events. Its two sums and their derivatives add up over batches.
import * as tj from 'treejit';
import { intensity } from './model.js';

const floor = 1e-6;

// A parabola takes over near 0, where the logarithm would let one event dominate.
function clippedLog(f) {
  const t = f.sub(floor).div(floor);
  const parabola = t.sub(t.square().div(2)).add(Math.log(floor));
  return tj.where(f.less(floor), parabola, f.maximum(floor).log());
}

export const terms = {
  data: (parameters, { pairs, weight }) =>
    weight.mul(clippedLog(intensity(parameters, pairs))).sum(),
  monteCarlo: (parameters, { pairs, weight }) => weight.mul(intensity(parameters, pairs)).sum(),
};

function sumOver(batches, f) {
  let total;
  for (const batch of batches) total = total ? tj.nest.map(tj.add, total, f(batch)) : f(batch);
  return total;
}

// `unravel` makes the tree of parameters from a vector.
export function createLikelihood(unravel, { data, monteCarlo }) {
  const compile = (transform, label) =>
    tj.nest.mapWithPath(
      (path, term) =>
        tj.jit(
          transform((vector, batch) => term(unravel(vector), batch)),
          { dynamic: 'batch', name: `${path} ${label}` },
        ),
      terms,
    );
  const slopes = compile(tj.valueAndGrad, 'gradient');
  const curvatures = compile(tj.hessian, 'hessian');

  const weightOf = (batches, power) =>
    sumOver(batches, ({ weight }) => weight.pow(power).sum()).item();
  const dataWeight = weightOf(data, 1);
  const monteCarloWeight = weightOf(monteCarlo, 1);
  const scale = dataWeight / weightOf(data, 2);
  const combine = (ofData, ofLogIntegral) => ofLogIntegral.mul(dataWeight).sub(ofData).mul(scale);
  const integralAt = (vector) => sumOver(monteCarlo, (batch) => slopes.monteCarlo(vector, batch));

  return {
    functions: tj.nest.leaves([slopes, curvatures]),

    valueAndGradient(vector) {
      const [logs, logSlopes] = sumOver(data, (batch) => slopes.data(vector, batch));
      const [integral, integralSlopes] = integralAt(vector);
      return [
        combine(logs, integral.div(monteCarloWeight).log()).item(),
        combine(logSlopes, integralSlopes.div(integral)),
      ];
    },

    hessian(vector) {
      const [integral, integralSlopes] = integralAt(vector);
      const relative = integralSlopes.div(integral);
      return combine(
        sumOver(data, (batch) => curvatures.data(vector, batch)),
        sumOver(monteCarlo, (batch) => curvatures.monteCarlo(vector, batch))
          .div(integral)
          .sub(tj.einsum('i,j->ij', relative, relative)),
      );
    },
  };
}
