// Compiles only if nest, treejit/io and treejit/util keep the types of trees.
import { nest, ones, spec, type Tensor, type Variable } from 'treejit';
import { load, restore } from 'treejit/io';
import { EasyDict, Renamer, withSignature } from 'treejit/util';

type Same<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function hasType<Expected>(): <Actual>(
  value: Actual,
  ...check: Same<Actual, Expected> extends true ? [] : [never]
) => void;

interface Model {
  layers: { w: Tensor; b?: Tensor }[];
  pair: readonly [Tensor, Tensor];
  named: Map<number, Tensor>;
}
interface Chain {
  value: number;
  next: Chain[];
}
declare const model: Model;
declare const chain: Chain;
declare const state: Variable;

hasType<{
  layers: { w: number; b?: number }[];
  pair: [number, number];
  named: Map<number, number>;
}>()(nest.map((p, g) => p.sub(g).rank, model, model));
hasType<Tensor[]>()(nest.leaves(model));
hasType<number[]>()(nest.leaves(chain));
hasType<string>()(nest.map((value) => value.toFixed(), chain).next[0]!.next[0]!.value);
hasType<{ a: string; b: string; c: string; d: string; e: string }>()(
  nest.map(String, { a: new Float32Array(1), b: Math.sin, c: new Date(), d: state, e: spec([]) }),
);
hasType<{ on: string }>()(nest.mapWithPath((path, on) => `${path.length}${on}`, { on: true }));
export const size: number = nest.reduce((total, leaf) => total + leaf.size, model, 0);
hasType<{ a: number[] }>()(nest.transpose([{ a: 1 }, { a: 2 }]));
hasType<{ a: Tensor }>()(nest.unflatten(nest.structure({ a: 1 }), [ones([1])]));
hasType<Model>()(nest.ravel(model)[1](ones([1])));
export const lengths = nest.map(
  (shape: number[]) => shape.length,
  { w: [4] },
  { isLeaf: Array.isArray },
);
export const roundTrip: Model = nest.map((leaf) => leaf.neg(), model);

hasType<{ model: Model; state: Variable }>()(
  restore({ model, state }, {}, { renamer: new Renamer({}) }),
);
hasType<{ w: Tensor; step: number }>()(restore({ w: spec([1]), step: 0 }, {}));
export const { weights } = await load(new Uint8Array());
hasType<Tensor | undefined>()(weights);
hasType<{ rate: number }>()(new EasyDict({ rate: 1 }));
hasType<(x: number) => number>()(withSignature((x: number) => x, ['x']));

// @ts-expect-error: the function must take the tree's leaves.
nest.map((leaf: string) => leaf, model);
export const typed: Promise<Model> = load<Model>(new Uint8Array());
