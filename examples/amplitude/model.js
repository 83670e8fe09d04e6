// The decay D0 -> K- pi+ pi0 as a sum of spinless resonances. Masses are in GeV.
import * as tj from 'treejit';

export const parentMass = 1.865;
export const masses = { 1: 0.494, 2: 0.14, 3: 0.135 };
const barrierRadius = 3;

// A resonance decays to particles i and j, and leaves k.
const resonances = {
  rho: { particles: [2, 3, 1], spin: 1, mass: 0.775, width: 0.149, size: 1, phase: 0 },
  kStar: { particles: [3, 1, 2], spin: 1, mass: 0.892, width: 0.051, size: 0.4, phase: 2.8 },
  k0: { particles: [1, 2, 3], spin: 0, mass: 1.425, width: 0.27, size: 0.3, phase: 1 },
  k2: { particles: [1, 2, 3], spin: 2, mass: 1.432, width: 0.109, size: 0.5, phase: -1 },
};

// The first coupling stays fixed, since it sets the scale and the phase of all the others.
const free = {
  rho: ['mass', 'width'],
  kStar: ['mass', 'width', 'size', 'phase'],
  k0: ['size', 'phase'],
  k2: ['size', 'phase'],
};

export const float64 = (number) => tj.scalar(number, 'float64');

// The free parameters, at the values that generate the data.
export const trueParameters = () =>
  Object.fromEntries(
    Object.entries(free).map(([name, keys]) => [
      name,
      Object.fromEntries(keys.map((key) => [key, float64(resonances[name][key])])),
    ]),
  );

function pairMassSquared({ s12, s23 }, i, j) {
  if (i + j !== 4) return i + j === 3 ? s12 : s23;
  const total = [parentMass, ...Object.values(masses)].reduce((sum, m) => sum + m * m, 0);
  return tj.sub(total, s12).sub(s23);
}

// The momentum of a and b in the rest frame of m, or 0 below threshold.
function momentum(m, a, b) {
  const square = tj.square(m);
  const product = square.sub(tj.add(a, b).square()).mul(square.sub(tj.sub(a, b).square()));
  return product.maximum(0).sqrt().div(tj.mul(m, 2));
}

const barrierPolynomials = [[1], [1, 1], [1, 3, 9], [1, 6, 45, 225]];

function barrierSquared(spin, q, q0) {
  const polynomial = (x) => {
    const z = x.mul(barrierRadius).square();
    return barrierPolynomials[spin].reduce((sum, c) => z.mul(sum).add(c));
  };
  return spin === 0 ? float64(1) : polynomial(q0).div(polynomial(q));
}

// The cosine of the angle between i and k, in the rest frame of i and j.
export function helicityCosine(pairs, [i, j, k]) {
  const s = pairMassSquared(pairs, i, j);
  const twiceMass = s.sqrt().mul(2);
  const [si, sj, sk] = [i, j, k].map((particle) => masses[particle] ** 2);
  const ei = s.add(si - sj).div(twiceMass);
  const ek = tj.sub(parentMass ** 2 - sk, s).div(twiceMass);
  const momenta = ei.square().sub(si).mul(ek.square().sub(sk)).sqrt();
  return ei
    .mul(ek)
    .mul(2)
    .add(si + sk)
    .sub(pairMassSquared(pairs, i, k))
    .div(momenta.mul(2));
}

const legendre = [() => 1, (c) => c, (c) => c.square().mul(1.5).sub(0.5)];

function amplitude({ particles, spin, ...shape }, pairs) {
  const { mass, width, size, phase } = tj.nest.map(
    (x) => (typeof x === 'number' ? float64(x) : x),
    shape,
  );
  const [mi, mj, mk] = particles.map((particle) => float64(masses[particle]));
  const s = pairMassSquared(pairs, particles[0], particles[1]);
  const m = s.sqrt();
  const [q, q0] = [m, mass].map((each) => momentum(each, mi, mj));
  const [p, p0] = [m, mass].map((each) => momentum(float64(parentMass), each, mk));

  const decayBarrier = barrierSquared(spin, q, q0);
  const runningWidth = width
    .mul(q.div(q0).pow(2 * spin + 1))
    .mul(mass.div(m))
    .mul(decayBarrier);
  const denominator = tj.complex(mass.square().sub(s), mass.mul(runningWidth).neg());
  const strength = p
    .mul(q)
    .pow(spin)
    .mul(barrierSquared(spin, p, p0).mul(decayBarrier).sqrt())
    .mul(legendre[spin](helicityCosine(pairs, particles)));
  return tj.complex(size.mul(phase.cos()), size.mul(phase.sin())).mul(strength).div(denominator);
}

// `pairs` holds the squared masses s12 and s23 of each event.
export function intensity(parameters, pairs) {
  const total = Object.entries(resonances)
    .map(([name, fixed]) => amplitude({ ...fixed, ...parameters[name] }, pairs))
    .reduce((sum, term) => sum.add(term));
  return total.real().square().add(total.imag().square());
}
