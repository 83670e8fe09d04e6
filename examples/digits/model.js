// A small convolutional network over 28 x 28 images.
import * as tj from 'treejit';

export function initialParameters(seed) {
  const shapes = { first: [5, 5, 1, 8], second: [3, 3, 8, 16], output: [5 * 5 * 16, 10] };
  const keys = tj.random.split(tj.random.key(seed), 3);
  const layer = (shape, key) => {
    const inputs = shape.slice(0, -1).reduce((a, b) => a * b);
    return {
      w: tj.random.normal(key, shape).mul(Math.sqrt(2 / inputs)),
      b: tj.zeros([shape.at(-1)]),
    };
  };
  return Object.fromEntries(
    Object.entries(shapes).map(([name, shape], k) => [name, layer(shape, keys[k])]),
  );
}

// `images` are uint8 [n, 28, 28].
export function logits({ first, second, output }, images) {
  const block = (x, { w, b }) =>
    tj.nn.maxPool(tj.nn.relu(tj.nn.conv(x, w, { padding: 'VALID' }).add(b)), 2);
  const features = [first, second].reduce(block, images.astype('float32').div(255).expandDims(-1));
  return features
    .reshape([images.dim(0), output.w.dim(0)])
    .matmul(output.w)
    .add(output.b);
}

export function loss(parameters, { images, labels }) {
  const scores = tj.nn.logSoftmax(logits(parameters, images));
  return scores.mul(tj.nn.oneHot(labels, 10)).sum(1).mean().neg();
}

export const accuracy = tj.jit(function accuracy(parameters, { images, labels }) {
  return logits(parameters, images).argmax(1).equal(labels).astype('float32').mean();
});
