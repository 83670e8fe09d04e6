// Programs with kernels of each kind that are large enough to be shared among threads. It imports
// nothing, so that a page can load it too.

/** Maps names to functions that give the bits of a result. */
export function largeKernels(tj) {
  let seed = 0;
  const noise = (...shape) => tj.random.normal(tj.random.key(seed++), shape);
  const cases = {
    'fused, with a ragged tail': [(x) => x.tanh().mul(x).add(1), noise(400_003)],
    'by position': [(x) => tj.arange(x.shape[0]).mul(x).sin(), noise(300_001)],
    'a short first axis': [(x, y) => x.mul(y).exp(), noise(5, 70_001), noise(5, 1)],
    'a whole sum': [(x) => x.exp().sum(), noise(700_001)],
    'sums of columns': [(x) => x.exp().sum(0), noise(1501, 301)],
    softmax: [(x) => tj.nn.softmax(x), noise(403, 701)],
    transposed: [(x) => x.transpose().exp(), noise(517, 611)],
    matmul: [(x, y) => tj.nn.relu(x.matmul(y)), noise(301, 270), noise(270, 93)],
    'batched matmul': [(x, y) => x.matmul(y), noise(3, 101, 120), noise(3, 120, 130)],
    convolution: [(x, w) => tj.nn.conv(x, w), noise(1, 50, 40, 16), noise(3, 3, 16, 24)],
    sort: [(x) => tj.sort(x), noise(150, 1001)],
    'colliding sums': [
      (x) => tj.zeros([7]).scatterAdd(x.abs().minimum(6).astype('int32'), x.exp(), 0),
      noise(400_000),
    ],
    interpreted: [(x) => x.exp().sum(1), noise(300, 701), { compile: false }],
  };
  return Object.fromEntries(
    Object.entries(cases).map(([name, [body, ...args]]) => {
      const f = tj.jit(body, args.at(-1) instanceof tj.Tensor ? {} : args.pop());
      return [name, () => tj.tidy(() => new Int32Array(f(...args).data().buffer))];
    }),
  );
}

export const isSame = (a, b) => a.length === b.length && a.every((bits, at) => bits === b[at]);

/**
 * Runs `work`, and tells whether another thread took a part of it. `onBusy` is called when one is
 * found at work. A caller claims a chunk by exchanging 1 for 2, and finds 0 if it is done.
 */
export function wasHelped(work, onBusy) {
  const { compareExchange } = Atomics;
  let isHelped = false;
  Atomics.compareExchange = (...args) => {
    const found = compareExchange(...args);
    if (found === 2) onBusy?.();
    isHelped ||= found !== 1;
    return found;
  };
  try {
    work();
  } finally {
    Atomics.compareExchange = compareExchange;
  }
  return isHelped;
}

/** Repeats `run` until a helper takes part, which on a busy machine may take many turns. */
export function resultWithHelp(run) {
  let result;
  for (const end = Date.now() + 60_000; Date.now() < end;) {
    if (wasHelped(() => (result = run()))) return result;
  }
  throw new Error('No other thread took part.');
}
