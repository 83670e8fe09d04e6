// Cases that are no formula on tensors. Each has forms by library and column, as in dialects.js. A
// form takes the library and gives a function, whose result `check` turns into a list of numbers.
// The column `limit` is work that takes as long as a case may take. Cases that fill fresh memory
// are sampled for `leastMilliseconds`, as page faults make most of their runs several times slower.
import { uniform } from '../reference.js';

const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const keyed = (length, make) => Object.fromEntries(list(length, (i) => [`k${1000 + i}`, make(i)]));
const nested = (depth, at = 0) =>
  depth === 0 ? at : { a: nested(depth - 1, 2 * at), b: nested(depth - 1, 2 * at + 1) };

const trees = {
  '6 leaves': { a: [1, 2], b: { c: 3, d: 4 }, e: [5, 6] },
  'an array of 1,000': list(1000, (i) => i),
  'an object of 1,000': keyed(1000, (i) => i),
  '300 records': list(300, (i) => ({ b: i, scale: i + 0.5, w: -i })),
  'a binary tree of 1,024': nested(10),
};
const leavesOf = (tree) =>
  typeof tree === 'object' ? Object.values(tree).flatMap(leavesOf) : tree;
const add = (x, y) => x + y;

// `nest` is tj.nest or jax-js's tree, which agree on these names.
const structureFunctions = {
  flatten: (nest, tree) => () => nest.flatten(tree)[0],
  leaves: (nest, tree) => () => nest.leaves(tree),
  unflatten(nest, tree) {
    const [leaves, structure] = nest.flatten(tree);
    return () => nest.unflatten(structure, leaves);
  },
  'map over two trees': (nest, tree) => () => nest.map(add, tree, tree),
};

const structureCases = Object.entries(structureFunctions).flatMap(([title, form]) =>
  Object.entries(trees).map(([shape, tree]) => ({
    name: `structure: ${title}, ${shape}`,
    check: leavesOf,
    treejit: { eager: ({ api }) => form(api.nest, tree) },
    jax: { jax: ({ api }) => form(api.tree, tree) },
  })),
);

// No peer has specs, so the rival is the least that plain JavaScript could do.
const layers = (leaf) => list(50, (i) => ({ b: leaf([i + 1]), w: leaf([4, i + 1]) }));
const described = (shape) => ({ shape, dtype: 'float32' });
const fits = (spec, x) =>
  spec.dtype === x.dtype &&
  spec.shape.every((size, axis) => (size ?? x.shape[axis]) === x.shape[axis]);
const specCases = [
  {
    name: 'spec: specOf, 100 leaves',
    check: (specs) => specs.flatMap(({ b, w }) => [...b.shape, ...w.shape]),
    treejit: {
      eager:
        ({ api: tj }, tree = layers(tj.zeros)) =>
        () =>
          tj.specOf(tree),
    },
    plain: {
      plain:
        (_, tree = layers(described)) =>
        () =>
          tree.map(({ b, w }) => ({ b: described([...b.shape]), w: described([...w.shape]) })),
    },
  },
  {
    name: 'spec: assertCompatible, 100 leaves',
    check: (verdict) => [Number(verdict ?? true)],
    treejit: {
      eager({ api: tj }) {
        const [specs, tree] = [layers((shape) => tj.spec(shape)), layers(tj.zeros)];
        return () => tj.assertCompatible(specs, tree);
      },
    },
    plain: {
      plain() {
        const [specs, tree] = [layers(described), layers(described)];
        return () =>
          specs.every((layer, i) =>
            Object.keys(layer).every((key) => fits(layer[key], tree[i][key])),
          );
      },
    },
  },
];

// A run is long enough to pass through the heap's budget. The limit is 1.5 times the same with
// `dispose`, plus a copy of each result.
const droppingCases = [
  [8, 50_000],
  [1e4, 2000],
  [2 ** 20, 48],
].map(([size, count]) => {
  const data = uniform(size, 1);
  const repeating =
    (turn) =>
    ({ api: tj }) => {
      const x = tj.tensor(data);
      return () => {
        for (let index = 0; index < count; index++) turn(x, index);
        return x.add(x);
      };
    };
  const disposeAndCopy = (x, index) => {
    x.add(x).dispose();
    if (index % 2) x.add(x).dispose();
    return data.slice();
  };
  return {
    name: `dropping: ${count.toLocaleString('en')} results of ${size.toLocaleString('en')} floats`,
    leastMilliseconds: 600,
    check: (result) => result.data(),
    treejit: { eager: repeating((x) => x.add(x)), limit: repeating(disposeAndCopy) },
  };
});

// Every program is new, so that no compiled kernel is found again. The limit is 12 tenths.
let programCount = 0;
const steps = [(y, x) => y.add(x), (y, x) => y.mul(x), (y, x) => y.sub(x), (y, x) => y.maximum(x)];
const choices = (count) => uniform(count, ++programCount, 0, steps.length, Uint8Array);
const programs = {
  'a chain of 10,000 ops': (tj, x, count) =>
    tj.jit((x) => choices(count).reduce((y, choice) => steps[choice](y, x), x))(x),
  '10,000 leaves': (tj, x, count) =>
    tj.jit((xs) => Array.from(choices(count), (choice, i) => steps[choice](xs[i], xs[i])))(
      list(count, () => x.add(x)),
    )[0],
};
const compilingCases = Object.entries(programs).map(([title, program]) => {
  const repeating =
    (times, count) =>
    ({ api: tj }) =>
    () =>
      tj.tidy(() => list(times, () => program(tj, tj.zeros([8]), count))[0]);
  return {
    name: `compiling: ${title}`,
    leastMilliseconds: 600,
    check: (result) => result.data(),
    treejit: { jit: repeating(1, 10_000), limit: repeating(12, 1000) },
  };
});

// The rival reads the header with JSON.parse and copies each tensor, checking nothing.
function readSafetensors(bytes) {
  const start = 8 + new DataView(bytes.buffer).getUint32(0, true);
  const { __metadata__, ...entries } = JSON.parse(
    new TextDecoder().decode(bytes.subarray(8, start)),
  );
  const read = ([from, to]) => new Float32Array(bytes.buffer.slice(start + from, start + to));
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => [name, read(entry.data_offsets)]),
  );
}
const loadingCases = [
  [8, 2 ** 20],
  [1000, 1000],
].map(([count, size]) => {
  const reading =
    (read) =>
    async ({ api: tj }) => {
      const io = await import('treejit/io');
      const bytes = await io.save(keyed(count, (seed) => tj.tensor(uniform(size, seed))));
      return () => (read ?? io.load)(bytes);
    };
  return {
    name: `loading: ${count.toLocaleString('en')} tensors of ${size.toLocaleString('en')} floats`,
    leastMilliseconds: 300,
    check: ({ k1003: x }) => x.data?.() ?? x,
    treejit: { eager: reading(), plain: reading(readSafetensors) },
  };
});

// A typed array goes in and one comes out. The op between them keeps a library from skipping both.
const transferCases = [10, 1e4, 1e6].map((size) => {
  const data = uniform(size, 1);
  const roundTrip =
    ({ api, tensor, read }) =>
    () => {
      const x = tensor(data, [size]);
      const result = read(api.neg(x));
      x.dispose();
      return result;
    };
  return {
    name: `transfer: in, neg and out, float32, ${size.toLocaleString('en')}`,
    leastMilliseconds: 200,
    check: (result) => result,
    treejit: { eager: roundTrip },
    tfjs: { tfjs: roundTrip },
  };
});

export const hostCases = [
  transferCases,
  structureCases,
  specCases,
  droppingCases,
  compilingCases,
  loadingCases,
]
  .flat()
  .map((entry) => ({ ...entry, family: entry.name.split(':')[0] }));
