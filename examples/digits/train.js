// Adam over a tree of parameters.
import * as tj from 'treejit';
import { progress } from '../support/progress.js';
import { accuracy, initialParameters, loss } from './model.js';

const batchSize = 50;
const [rate, decay, squareDecay] = [0.008, 0.9, 0.999];

export const select = (set, rows) => tj.nest.map((x) => x.take(rows, 0), set);

// The rows of a set in a random order, a batch at a time.
export function shuffledBatches(set, key) {
  const [count] = set.labels.shape;
  const order = tj.random.uniform(key, [count]).argsort();
  return Array.from({ length: Math.ceil(count / batchSize) }, (_, batch) =>
    select(set, order.slice([batch * batchSize], [(batch + 1) * batchSize])),
  );
}

// `digits` holds the pixels and the label of each; a fifth of them is held out.
export function splitDigits({ pixels, labels }) {
  const all = {
    images: tj.tensor(pixels, { shape: [labels.length, 28, 28] }),
    labels: tj.tensor(labels).astype('int32'),
  };
  const order = tj.random.uniform(tj.random.key(0), [labels.length]).argsort();
  const cut = Math.floor(labels.length / 5);
  return {
    heldOut: select(all, order.get(`:${cut}`)),
    training: select(all, order.get(`${cut}:`)),
  };
}

const step = tj.jit(function step({ parameters, mean, square, count }, batch) {
  const { map } = tj.nest;
  const [value, gradient] = tj.valueAndGrad(loss)(parameters, batch);
  const blend = (kept, old, fresh) => old.mul(kept).add(fresh.mul(1 - kept));
  count = count.add(1);
  mean = map((m, g) => blend(decay, m, g), mean, gradient);
  square = map((v, g) => blend(squareDecay, v, g.square()), square, gradient);
  const unbiased = (x, kept) => x.div(tj.sub(1, tj.pow(kept, count)));
  const move = (m, v) => unbiased(m, decay).div(unbiased(v, squareDecay).sqrt().add(1e-8));
  const pace = tj.div(rate, count.div(300).add(1));
  parameters = map((p, m, v) => p.sub(move(m, v).mul(pace)), parameters, mean, square);
  return [{ parameters, mean, square, count }, value];
});

// Gives the accuracy on the held-out digits.
export async function trainClassifier(digits, { epochs }) {
  const { training, heldOut } = splitDigits(digits);
  const parameters = initialParameters(1);
  const zeros = tj.nest.map((p) => tj.zerosLike(p), parameters);
  let state = { parameters, mean: zeros, square: zeros, count: tj.scalar(0) };
  let score = 0;
  for (let epoch = 1; epoch <= epochs; epoch++) {
    const start = performance.now();
    const losses = shuffledBatches(training, tj.random.key(epoch)).map((batch) => {
      let value;
      [state, value] = step(state, batch);
      return value.item();
    });
    score = accuracy(state.parameters, heldOut).item();
    const meanLoss = losses.reduce((a, b) => a + b) / losses.length;
    await progress(
      `Epoch ${epoch} of ${epochs}: loss ${meanLoss.toFixed(3)}, ${(100 * score).toFixed(1)}% right ` +
        `on held-out digits, ${Math.round(performance.now() - start)} ms`,
    );
  }
  console.log(step.explain());
  return score;
}
