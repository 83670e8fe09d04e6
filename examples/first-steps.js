// Compiles a function of nested parameters, calls it on batches of several sizes, and asks what
// its cache did.
import * as tj from 'treejit';

const classify = tj.jit(function classify({ layers, temperature }, x) {
  const scores = layers.reduce((h, { w, b }) => h.matmul(w).add(b).tanh(), x);
  return { probabilities: tj.nn.softmax(scores.div(temperature)), best: scores.max(-1) };
});

const ramp = (rows, columns) => tj.linspace(-1, 1, rows * columns).reshape([rows, columns]);
const layers = [
  { w: ramp(4, 8), b: tj.zeros([8]) },
  { w: ramp(8, 3).sin(), b: tj.tensor([0.5, 0, -0.5]) },
];

console.log('Results have the structure that the function returned:');
console.log(classify({ layers, temperature: 1 }, ramp(2, 4)));

// The second size makes the batch axis symbolic, and that trace serves all later sizes.
for (let size = 3; size <= 100; size++) classify({ layers, temperature: 1 }, ramp(size, 4));
// A plain number is a constant of the trace, so another value needs another trace.
classify({ layers, temperature: 0.5 }, ramp(2, 4));

console.log('\nEvery trace has a reason:');
console.log(classify.explain());
console.log(classify.stats());
