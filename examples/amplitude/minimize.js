// BFGS with a backtracking line search.
import * as tj from 'treejit';

const dot = (a, b) => a.mul(b).sum();
const outer = (a, b) => tj.einsum('i,j->ij', a, b);

const updateInverse = tj.jit(function updateInverse(inverse, move, change) {
  const curvature = dot(move, change);
  const projection = tj
    .eye(move.dim(0), undefined, { dtype: 'float64' })
    .sub(outer(move, change).div(curvature));
  const updated = projection
    .matmul(inverse)
    .matmul(projection.transpose())
    .add(outer(move, move).div(curvature));
  // Only a step along which the function curves upward keeps the estimate positive definite.
  return tj.where(curvature.greater(0), updated, inverse);
});

// `evaluate` gives [value, gradient], and `inverse` is a first guess at the inverse Hessian. It
// stops when the value is expected to fall by less than `tolerance`.
export async function minimize(
  evaluate,
  start,
  inverse,
  { tolerance = 1e-4, maxSteps = 200, onStep },
) {
  let point = start;
  let [value, gradient] = evaluate(point);
  for (let step = 1; step <= maxSteps; step++) {
    const direction = inverse.matmul(gradient).neg();
    const slope = dot(direction, gradient).item();
    if (-slope / 2 < tolerance) return { point, value };

    for (let length = 1; ; length /= 3) {
      if (length < 1e-12) throw new Error('The line search found no lower point.');
      const move = direction.mul(length);
      const [nextValue, nextGradient] = evaluate(point.add(move));
      if (!(nextValue <= value + 1e-4 * length * slope)) continue;
      inverse = updateInverse(inverse, move, nextGradient.sub(gradient));
      [point, value, gradient] = [point.add(move), nextValue, nextGradient];
      break;
    }
    await onStep(step, value);
  }
  throw new Error(`The fit did not converge in ${maxSteps} steps.`);
}
