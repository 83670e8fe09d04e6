// Large kernels.
import * as formulas from '../formulas.js';
import * as reference from '../reference.js';

const { uniform } = reference;

// The forms of a row that applies one function to inputs of one shape.
function forms(shape, { treejit, jax, tfjs, ort }) {
  const upload = ({ tensor }, inputs) => inputs.map((data) => tensor(data, shape));
  return {
    treejit(library, inputs) {
      const [f, args] = [library.api.jit(treejit(library.api)), upload(library, inputs)];
      return () => library.finish(f(...args));
    },
    jax(library, inputs) {
      const [f, args] = [library.api.jit(jax(library.api)), upload(library, inputs)];
      return () => library.finish(f(...args.map((x) => x.ref)));
    },
    tfjs(library, inputs) {
      const [f, args] = [tfjs(library.api), upload(library, inputs)];
      return () => library.finish(library.api.tidy(() => f(...args)));
    },
    async ort(library, inputs) {
      const names = inputs.map((_, index) => `x${index}`);
      const feeds = Object.fromEntries(upload(library, inputs).map((x, i) => [names[i], x]));
      const session = await library.api.session({
        inputs: feeds,
        nodes: [[ort.operator, names, 'y', ort.attributes]],
      });
      return async () => library.finish((await session.run(feeds)).y);
    },
  };
}

export const gelu = {
  title: 'tanh-form GELU from primitives, 2^20 floats',
  target: 2,
  note: 'ORT runs its own fused Gelu operator.',
  inputs: () => [uniform(2 ** 20, 1, -4, 4)],
  expected: ([x]) => [Float64Array.from(x, reference.gelu)],
  ...forms([2 ** 20], {
    ...formulas.gelu,
    ort: { operator: 'Gelu', attributes: { approximate: 'tanh' } },
  }),
};

export const softmax = {
  title: 'Softmax, 1024 x 1024',
  target: 1,
  inputs: () => [uniform(1024 * 1024, 1, -4, 4)],
  expected: ([x]) => [reference.softmax(x, 1024)],
  ...forms([1024, 1024], {
    treejit: (tj) => (x) => tj.nn.softmax(x),
    jax: (jax) => (x) => jax.nn.softmax(x),
    tfjs: (tf) => (x) => tf.softmax(x),
    ort: { operator: 'Softmax' },
  }),
};

export const matmul = {
  title: 'Matmul, 512 x 512 x 512',
  target: 1.25,
  inputs: () => [uniform(512 * 512, 1), uniform(512 * 512, 2)],
  expected: ([a, b]) => [reference.matmul(a, b, 512)],
  ...forms([512, 512], {
    treejit: (tj) => (a, b) => tj.matmul(a, b),
    jax: (jax) => (a, b) => jax.numpy.matmul(a, b),
    tfjs: (tf) => (a, b) => tf.matMul(a, b),
    ort: { operator: 'MatMul' },
  }),
};

export const sumOfSquares = {
  title: 'Sum of squares, 2^22 floats',
  // Whole numbers, whose sum is exact even for a library that adds float32 terms one by one.
  inputs: () => [uniform(2 ** 22, 1).map(Math.round)],
  expected: ([x]) => [[x.reduce((total, value) => total + value * value, 0)]],
  ...forms([2048, 2048], {
    treejit: () => (x) => x.mul(x).sum(),
    jax: () => (x) => x.ref.mul(x).sum(),
    tfjs: () => (x) => x.mul(x).sum(),
    ort: { operator: 'ReduceSumSquare' },
  }),
};
