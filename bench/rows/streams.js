// A stream of batches whose sizes all differ, so that tracing and compiling are part of the time.
import * as formulas from '../formulas.js';
import * as reference from '../reference.js';
import { uniform } from '../reference.js';

const streamOf = (width) => ({
  width,
  weights: uniform(width * width, 0, -0.3, 0.3),
  batches: Array.from({ length: 200 }, (_, index) => uniform((index + 1) * width, index + 1)),
});

const uploadStream = (tensor, { width, weights, batches }) => ({
  w: tensor(weights, [width, width]),
  xs: batches.map((data, index) => tensor(data, [index + 1, width])),
});

export const ragged = {
  title: 'Matmul, GELU, softmax on [1..200, 64], compiling included',
  target: 2,
  once: true,
  inputs: () => streamOf(64),
  expected: ({ weights, batches }) =>
    batches.map((x) => reference.softmax(reference.matmul(x, weights, 64).map(reference.gelu), 64)),
  treejit({ api: tj, tensor, finish }, inputs) {
    const { w, xs } = uploadStream(tensor, inputs);
    const activate = formulas.gelu.treejit(tj);
    const f = tj.jit((x, w) => tj.nn.softmax(activate(x.matmul(w))));
    return () => xs.forEach((x) => finish(f(x, w)));
  },
  jax({ api: jax, tensor, finish }, inputs) {
    const { w, xs } = uploadStream(tensor, inputs);
    const activate = formulas.gelu.jax(jax);
    const f = jax.jit((x, w) => jax.nn.softmax(activate(jax.numpy.matmul(x, w))));
    return async () => {
      for (const x of xs) await finish(f(x.ref, w.ref));
    };
  },
  tfjs({ api: tf, tensor, finish }, inputs) {
    const { w, xs } = uploadStream(tensor, inputs);
    const activate = formulas.gelu.tfjs(tf);
    return () => xs.forEach((x) => finish(tf.tidy(() => tf.softmax(activate(x.matMul(w))))));
  },
};

const afterAnother = (name) => async (library, inputs) => {
  await (
    await ragged[name]({ ...library, finish: library.release }, streamOf(48))
  )();
  return ragged[name](library, inputs);
};

/** Tracing and compiling are still timed, but the engine has met each library's own code. */
export const laterRagged = {
  ...ragged,
  title: 'The stream of [1..200, 64], after one of [1..200, 48]',
  target: undefined,
  treejit: afterAnother('treejit'),
  jax: afterAnother('jax'),
  tfjs: afterAnother('tfjs'),
};
