// node examples/transformer.js [--small]
// A causal transformer learns to reverse strings of digits. One compiled step draws a batch, takes
// the gradient and applies Adam.
import assert from 'node:assert/strict';
import * as tj from 'treejit';

const { nest, nn, random } = tj;
const [length, width, steps] = process.argv.includes('--small') ? [4, 32, 200] : [12, 64, 600];
const [digits, heads, layers, batchSize, rate] = [10, 4, 2, 32, 3e-3];

function initialize(key) {
  let drawn = 0;
  const matrix = (rows, columns) =>
    random.normal(random.foldIn(key, drawn++), [rows, columns]).div(Math.sqrt(rows));
  return {
    tokens: matrix(digits, width),
    places: matrix(2 * length, width),
    blocks: Array.from({ length: layers }, () => ({
      attend: matrix(width, 3 * width),
      merge: matrix(width, width),
      expand: matrix(width, 4 * width),
      shrink: matrix(4 * width, width),
    })),
    output: matrix(width, digits),
  };
}

function attention({ attend, merge }, x) {
  const [batch, time] = [x.dim(0), x.dim(1)];
  const [queries, keys, values] = x.matmul(attend).reshape([batch, time, 3, heads, -1]).unstack(2);
  const scores = tj.einsum('bqhd,bkhd->bhqk', queries, keys).div(Math.sqrt(width / heads));
  const isPast = tj.ones([time, time], 'bool').tril();
  const weights = nn.softmax(tj.where(isPast, scores, -Infinity));
  return tj.einsum('bhqk,bkhd->bqhd', weights, values).reshape(x.shape).matmul(merge);
}

function logits(model, text) {
  let x = model.tokens.take(text, 0).add(model.places.slice([0], [text.dim(1)]));
  for (const block of model.blocks) {
    x = x.add(attention(block, nn.layerNorm(x)));
    x = x.add(nn.gelu(nn.layerNorm(x).matmul(block.expand)).matmul(block.shrink));
  }
  return nn.layerNorm(x).matmul(model.output);
}

const strings = (key, count) =>
  random.uniform(key, [count, length], { max: digits }).astype('int32');

function loss(model, prompts) {
  const answers = prompts.flip(1);
  const predicted = logits(model, tj.concat([prompts, answers], 1)).get(':', `${length - 1}:-1`);
  return nn.logSoftmax(predicted).takeAlongAxis(answers.get('...', null), -1).mean().neg();
}

const train = tj.jit(({ model, mean, square, step }, key) => {
  const [value, grads] = tj.valueAndGrad(loss)(model, strings(random.foldIn(key, step), batchSize));
  step = step.add(1);
  mean = nest.map((old, grad) => old.mul(0.9).add(grad.mul(0.1)), mean, grads);
  square = nest.map((old, grad) => old.mul(0.99).add(grad.square().mul(0.01)), square, grads);
  const size = tj
    .sub(1, tj.pow(0.99, step))
    .sqrt()
    .div(tj.sub(1, tj.pow(0.9, step)))
    .mul(rate);
  const descend = (weight, m, s) => weight.sub(m.mul(size).div(s.sqrt().add(1e-8)));
  return [{ model: nest.map(descend, model, mean, square), mean, square, step }, value];
});

const [modelKey, dataKey, testKey] = random.split(random.key(0), 3);
const model = initialize(modelKey);
const zeros = nest.map(tj.zerosLike, model);
let state = { model, mean: zeros, square: zeros, step: tj.scalar(0, 'int32') };
for (let step = 1; step <= steps; step++) {
  let value;
  [state, value] = train(state, dataKey);
  if (step % (steps / 5) === 0) console.log(`step ${step}: loss ${value.item().toFixed(4)}`);
}

// The text grows by a digit on each call, and one trace comes to serve every length.
const extend = tj.jit(function extend(trained, text) {
  return tj.concat([text, logits(trained, text).get(':', '-1:').argmax(-1)], 1);
});
const prompts = strings(testKey, 200);
let text = prompts;
for (let count = 0; count < length; count++) text = extend(state.model, text);
const answers = text.get(':', `${length}:`);
const accuracy = answers.equal(prompts.flip(1)).all(1).mean().item();
console.log(`${prompts.get(0).data().join('')} -> ${answers.get(0).data().join('')}`);
console.log(`${(100 * accuracy).toFixed(1)}% of new strings reversed\n${extend.explain()}`);
assert.ok(accuracy > 0.9 && extend.stats().traces <= 3);
