// One step of gradient descent on a two-layer classifier with a cross-entropy loss.
import { matmul, softmax, transpose, uniform } from '../reference.js';

const [batch, features, hidden, classes] = [64, 784, 128, 10];
const rate = 0.1;
const shapes = { b1: [hidden], b2: [classes], w1: [features, hidden], w2: [hidden, classes] };

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

function stepByHand({ params, x, y }) {
  const dense = (input, w, b) =>
    matmul(input, w, w.length / b.length).map((z, i) => z + b[i % b.length]);
  const h = dense(x, params.w1, params.b1).map((z) => Math.max(z, 0));
  const outer = softmax(dense(h, params.w2, params.b2), classes).map((p, i) => (p - y[i]) / batch);
  const inner = matmul(outer, transpose(params.w2, classes), classes).map((d, i) =>
    h[i] > 0 ? d : 0,
  );
  const ones = new Float64Array(batch).fill(1);
  const gradients = {
    b1: matmul(ones, inner, batch),
    b2: matmul(ones, outer, batch),
    w1: matmul(transpose(x, features), inner, batch),
    w2: matmul(transpose(h, hidden), outer, batch),
  };
  return Object.keys(shapes).map((name) =>
    gradients[name].map((g, i) => params[name][i] - rate * g),
  );
}

const upload = (tensor, { params, x, y }) => [
  mapValues(params, (data, name) => tensor(data, shapes[name])),
  tensor(x, [batch, features]),
  tensor(y, [batch, classes]),
];

export const sgd = {
  title: 'SGD step of a 784-128-10 network, batch 64',
  target: 1.7,
  inputs: () => ({
    params: mapValues(shapes, ([rows, columns = 1]) =>
      uniform(rows * columns, rows + columns, -0.1, 0.1),
    ),
    x: uniform(batch * features, 1, 0, 1),
    y: Float32Array.from(
      { length: batch * classes },
      (_, i) => i % classes === Math.floor(i / classes) % classes,
    ),
  }),
  expected: stepByHand,
  treejit({ api: tj, tensor, finish }, inputs) {
    const loss = ({ w1, b1, w2, b2 }, x, y) => {
      const logits = tj.nn.relu(x.matmul(w1).add(b1)).matmul(w2).add(b2);
      return tj.nn
        .logSoftmax(logits)
        .mul(y)
        .sum()
        .mul(-1 / batch);
    };
    const step = tj.jit((params, x, y) =>
      tj.nest.map((p, g) => p.sub(g.mul(rate)), params, tj.grad(loss)(params, x, y)),
    );
    const [params, x, y] = upload(tensor, inputs);
    return () => Object.values(step(params, x, y)).forEach(finish);
  },
  jax({ api: jax, tensor, finish }, inputs) {
    const { numpy, nn, tree } = jax;
    const loss = ({ w1, b1, w2, b2 }, x, y) => {
      const logits = numpy.matmul(nn.relu(numpy.matmul(x, w1).add(b1)), w2).add(b2);
      return nn
        .logSoftmax(logits)
        .mul(y)
        .sum()
        .mul(-1 / batch);
    };
    const step = jax.jit((params, x, y) =>
      tree.map((p, g) => p.sub(g.mul(rate)), tree.ref(params), jax.grad(loss)(params, x, y)),
    );
    const [params, x, y] = upload(tensor, inputs);
    return () => Promise.all(Object.values(step(tree.ref(params), x.ref, y.ref)).map(finish));
  },
  tfjs({ api: tf, tensor, finish }, inputs) {
    const [params, x, y] = upload(tensor, inputs);
    const [scale, stride] = [tf.scalar(-1 / batch), tf.scalar(rate)];
    const gradients = tf.grads((b1, b2, w1, w2) => {
      const logits = x.matMul(w1).add(b1).relu().matMul(w2).add(b2);
      return logits.logSoftmax().mul(y).sum().mul(scale);
    });
    const values = Object.values(params);
    const step = () => gradients(values).map((g, index) => values[index].sub(g.mul(stride)));
    return () => tf.tidy(step).forEach(finish);
  },
};
