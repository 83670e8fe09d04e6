// The negative log-likelihood of a sum of Breit-Wigner amplitudes, -Σ ln |A(s)|², with
// A(s) = Σ (re + i·im) / (mass² - s - i·mass·width), and its gradient by all twelve parameters.
import { uniform } from '../reference.js';

const events = 100_000;
const resonances = [
  { im: 0.1, mass: 0.775, re: 1, width: 0.149 },
  { im: 0.4, mass: 0.892, re: -0.3, width: 0.051 },
  { im: -0.5, mass: 1.27, re: 0.6, width: 0.185 },
];
const names = Object.keys(resonances[0]);

function valueByHand(params, s) {
  return s.reduce((total, event) => {
    let [real, imaginary] = [0, 0];
    for (const { re, im, mass, width } of params) {
      const [a, b] = [mass * mass - event, mass * width];
      real += (re * a - im * b) / (a * a + b * b);
      imaginary += (re * b + im * a) / (a * a + b * b);
    }
    return total - Math.log(real * real + imaginary * imaginary);
  }, 0);
}

function centralDifference(s, index, name) {
  const step = 1e-6;
  const shifted = (by) =>
    valueByHand(
      resonances.with(index, { ...resonances[index], [name]: resonances[index][name] + by }),
      s,
    );
  return (shifted(step) - shifted(-step)) / (2 * step);
}

const upload = (tensor, s) => [
  resonances.map((resonance) =>
    Object.fromEntries(names.map((name) => [name, tensor(Float64Array.of(resonance[name]), [])])),
  ),
  tensor(s, [events]),
];

const outputs = ([value, gradients]) => [value, ...gradients.flatMap(Object.values)];

export const likelihood = {
  title: 'Value and gradient, 3 resonances, 100,000 float64 events',
  target: 3,
  note: 'jax-js takes float64 logarithms to float32 accuracy only, and spells out complex arithmetic.',
  inputs: () => uniform(events, 1, 0.1, 2.5, Float64Array),
  expected: (s) => [
    [valueByHand(resonances, s)],
    ...resonances.flatMap((_, index) => names.map((name) => [centralDifference(s, index, name)])),
  ],
  treejit({ api: tj, tensor, finish }, inputs) {
    const value = (params, s) => {
      const amplitude = params
        .map(({ re, im, mass, width }) =>
          tj.complex(re, im).div(tj.complex(mass.mul(mass).sub(s), mass.mul(width).neg())),
        )
        .reduce((sum, term) => sum.add(term));
      const [real, imaginary] = [tj.real(amplitude), tj.imag(amplitude)];
      return real.mul(real).add(imaginary.mul(imaginary)).log().sum().neg();
    };
    const f = tj.jit(tj.valueAndGrad(value));
    const [params, s] = upload(tensor, inputs);
    return () => outputs(f(params, s)).forEach(finish);
  },
  jax({ api: jax, tensor, finish }, inputs) {
    const norm = (a, b) => a.ref.mul(a).add(b.ref.mul(b));
    const value = (params, s) => {
      const [real, imaginary] = params
        .map(({ re, im, mass, width }) => {
          const [a, b] = [mass.ref.mul(mass.ref).sub(s.ref), mass.mul(width)];
          const divisor = norm(a.ref, b.ref);
          return [
            re.ref.mul(a.ref).sub(im.ref.mul(b.ref)).div(divisor.ref),
            re.mul(b).add(im.mul(a)).div(divisor),
          ];
        })
        .reduce((sum, term) => [sum[0].add(term[0]), sum[1].add(term[1])]);
      s.dispose();
      return jax.numpy.log(norm(real, imaginary)).sum().neg();
    };
    const f = jax.jit(jax.valueAndGrad(value));
    const [params, s] = upload(tensor, inputs);
    return () => Promise.all(outputs(f(jax.tree.ref(params), s.ref)).map(finish));
  },
};
