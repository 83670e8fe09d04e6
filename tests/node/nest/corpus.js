// The trees over which the laws of nest are tested, and a naive oracle for their leaves.
import { nest } from 'treejit';

export class Point {
  constructor(x, y, unit = 'm') {
    Object.assign(this, { x, y, unit });
  }
}
nest.register(Point, {
  flatten: ({ x, y, unit }) => [[x, y], unit],
  unflatten: (unit, [x, y]) => new Point(x, y, unit),
});

export class Layer {
  constructor(w, b, options = { bias: true }) {
    Object.assign(this, { w, b, options });
  }
}
nest.register(Layer, {
  flatten: ({ w, b, options }) => [{ w, b }, options],
  unflatten: (options, { w, b }) => new Layer(w, b, options),
});

export const bare = (entries) => Object.assign(Object.create(null), entries);

const objectKey = { toString: () => 'particle' };
const textKeys = ['a', 'b', 'w', '9', '10', '', 'a/b', 'a-b', '__proto__', 'é', '😀', '\uffff'];
const mapKeys = ['a', '1', 1, 2n, null, undefined, true, NaN, objectKey, Symbol('s'), bare({})];

function randomTree(random, depth) {
  const pick = (count) => Math.floor(random() * count);
  const child = () => randomTree(random, depth - 1);
  const entries = (keys) =>
    Array.from({ length: pick(5) }, () => [keys[pick(keys.length)], child()]);
  const makers = [
    () => pick(1000),
    () => Array.from({ length: pick(4) }, child),
    () => Object.fromEntries(entries(textKeys)),
    () => Object.setPrototypeOf(Object.fromEntries(entries(textKeys)), null),
    () => new Map(entries(mapKeys)),
    () => new Point(child(), child()),
    () => new Layer(child(), child()),
  ];
  return makers[depth === 0 ? 0 : pick(makers.length)]();
}

export function randomTrees(seed, count) {
  let state = seed;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  return Array.from({ length: count }, () => randomTree(random, 4));
}

const shared = { x: [1, 2] };
export const corpus = [
  1,
  null,
  undefined,
  'text',
  new Float32Array(2),
  [],
  {},
  new Map(),
  [[], {}, [[]]],
  [new Date(0), new Set([1]), Math.sin, null, undefined],
  { second: shared, first: shared },
  Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`k${(index * 7) % 60}`, index])),
  ...randomTrees(1, 150),
];

function entriesOf(value) {
  if (value instanceof Point) return [...[value.x, value.y].entries()];
  if (value instanceof Layer) return Object.entries({ w: value.w, b: value.b });
  if (Array.isArray(value) || value instanceof Map) return [...value.entries()];
  const isPlain = value && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain ? Object.entries(value) : undefined;
}

/** Each leaf with its path, in insertion order. */
export function naiveLeaves(tree, path = []) {
  const entries = entriesOf(tree);
  return entries?.flatMap(([key, child]) => naiveLeaves(child, [...path, key])) ?? [[path, tree]];
}

export function leafAt(tree, path) {
  return path.reduce((node, key) => new Map(entriesOf(node)).get(key), tree);
}

/** The same tree with the keys of its objects and Maps inserted in reverse. */
export function reversed(tree) {
  const entries = entriesOf(tree)?.map(([key, child]) => [key, reversed(child)]);
  if (!entries) return tree;
  const children = entries.map(([, child]) => child);
  if (Array.isArray(tree)) return children;
  if (tree instanceof Point || tree instanceof Layer) return new tree.constructor(...children);
  return tree instanceof Map
    ? new Map(entries.toReversed())
    : Object.fromEntries(entries.toReversed());
}
