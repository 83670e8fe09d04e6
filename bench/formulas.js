// The tanh form of GELU, written from each library's primitives.
import { geluCubic, geluScale } from './reference.js';

export const gelu = {
  treejit: () => (x) =>
    x.mul(0.5).mul(x.add(x.mul(x).mul(x).mul(geluCubic)).mul(geluScale).tanh().add(1)),

  jax:
    ({ numpy }) =>
    (x) => {
      const cubic = x.ref.mul(x.ref).mul(x.ref).mul(geluCubic);
      return x.ref.mul(0.5).mul(numpy.tanh(x.add(cubic).mul(geluScale)).add(1));
    },

  tfjs(tf) {
    const [half, one, cubic, scale] = [0.5, 1, geluCubic, geluScale].map((x) => tf.scalar(x));
    return (x) => x.mul(half).mul(x.add(x.mul(x).mul(x).mul(cubic)).mul(scale).tanh().add(one));
  },
};
