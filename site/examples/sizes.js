import * as tj from 'treejit';

// A size that changes becomes symbolic.
const mean = tj.jit(function mean(x) {
  return x.sum(0).div(x.dim(0));
});

// Reading it as a number pins the trace to it.
const pinned = tj.jit(function pinned(x) {
  return x.sum(0).div(x.shape[0]);
});

for (const rows of [32, 7, 100, 64]) {
  mean(tj.ones([rows, 4]));
  pinned(tj.ones([rows, 4]));
}

console.log(mean.explain());
console.log(pinned.explain());
