// The cost of a call, when there is next to nothing to compute.
import { uniform } from '../reference.js';

const doubledPlusOne = (data) => Float64Array.from(data, (x) => x * 2 + 1);
const list = (length, make) => Array.from({ length }, (_, index) => make(index));

export const call = {
  title: 'Warm call of x*2+1 on 8 floats, result read',
  target: 8,
  reads: true,
  inputs: () => uniform(8, 1),
  expected: (x) => [doubledPlusOne(x)],
  treejit({ api: tj, tensor, finish }, data) {
    const x = tensor(data, [8]);
    const f = tj.jit((x) => x.mul(2).add(1));
    return () => finish(f(x));
  },
  jax({ api: jax, tensor, finish }, data) {
    const x = tensor(data, [8]);
    const f = jax.jit((x) => x.mul(2).add(1));
    return () => finish(f(x.ref));
  },
  tfjs({ api: tf, tensor, finish }, data) {
    const [x, two, one] = [tensor(data, [8]), tf.scalar(2), tf.scalar(1)];
    return () => finish(tf.tidy(() => x.mul(two).add(one)));
  },
  async ort({ api: ort, tensor, finish }, data) {
    const x = tensor(data, [8]);
    const session = await ort.session({
      inputs: { x },
      constants: { two: 2, one: 1 },
      nodes: [
        ['Mul', ['x', 'two'], 'doubled'],
        ['Add', ['doubled', 'one'], 'y'],
      ],
    });
    return async () => finish((await session.run({ x })).y);
  },
};

const network = (leaf) => ({ layers: list(50, (i) => ({ b: leaf(2 * i), w: leaf(2 * i + 1) })) });

function finishLeaves({ layers }, finish) {
  for (const { b, w } of layers) {
    finish(b);
    finish(w);
  }
}

export const leaves = {
  title: 'The same on each of 100 nested leaves',
  target: 20,
  inputs: () => list(100, (index) => uniform(8, index)),
  expected: (data) => data.map(doubledPlusOne),
  treejit({ api: tj, tensor, finish }, data) {
    const tree = network((index) => tensor(data[index], [8]));
    const f = tj.jit((tree) => tj.nest.map((x) => x.mul(2).add(1), tree));
    return () => finishLeaves(f(tree), finish);
  },
  jax({ api: jax, tensor, finish }, data) {
    const tree = network((index) => tensor(data[index], [8]));
    const f = jax.jit((tree) => jax.tree.map((x) => x.mul(2).add(1), tree));
    return () => Promise.all(jax.tree.leaves(f(jax.tree.ref(tree))).map(finish));
  },
  tfjs({ api: tf, tensor, finish }, data) {
    const { layers } = network((index) => tensor(data[index], [8]));
    const [two, one] = [tf.scalar(2), tf.scalar(1)];
    const step = (x) => x.mul(two).add(one);
    const f = () => ({ layers: layers.map(({ b, w }) => ({ b: step(b), w: step(w) })) });
    return () => finishLeaves(tf.tidy(f), finish);
  },
};

const numbers = (leaf) => ({
  groups: list(100, (i) => ({
    first: leaf(10 * i),
    inner: { p: leaf(10 * i + 1), q: leaf(10 * i + 2), r: leaf(10 * i + 3) },
    rest: list(6, (j) => leaf(10 * i + 4 + j)),
  })),
});

function mapNumbers(map, report, tree) {
  const flatten = ({ groups }) =>
    groups.flatMap(({ first, inner, rest }) => [first, ...Object.values(inner), ...rest]);
  const increment = (x) => x + 1;
  return () => report(map(increment, tree), flatten);
}

export const map = {
  title: 'map over 1,000 nested numbers',
  target: 2,
  inputs: () => numbers((index) => index / 2),
  expected: () => [list(1000, (index) => index / 2 + 1)],
  treejit: ({ api: tj, report }, tree) => mapNumbers(tj.nest.map, report, tree),
  jax: ({ api: jax, report }, tree) => mapNumbers(jax.tree.map, report, tree),
};
