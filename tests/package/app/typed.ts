// Compiles only if the package's types are as precise as the manual says.
import * as tj from 'treejit';
import { init, ones } from 'treejit/manual';
import { mapToDevice, pmap, workers, type Sharded } from 'treejit/parallel';

interface Layer {
  w: tj.Tensor;
  b: tj.Tensor;
}

const predict = tj.jit((layers: Layer[], x: tj.Tensor) => ({
  y: layers.reduce((h, { w, b }) => h.matmul(w).add(b).tanh(), x),
  depth: layers.length,
}));

const layer: Layer = { w: ones([4, 8]), b: tj.zeros([8], 'float32') };
export const result: { y: tj.Tensor; depth: number } = predict([layer], tj.ones([2, 4]));
export const ranks: { w: number; b: number } = tj.nest.map((leaf) => leaf.rank, layer);
export const traces: number = predict.stats().traces;
export const start: (module: WebAssembly.Module) => Promise<void> = init;

// @ts-expect-error: jit keeps the types of the parameters.
predict([layer], 'text');
// @ts-expect-error: and of the result.
export const depth: string = predict([layer], layer.w).depth;
// @ts-expect-error: a dtype is one of a few strings.
tj.zeros([1], 'float33');
// @ts-expect-error: map keeps the keys of the tree.
export const missing = tj.nest.map((leaf) => leaf.rank, layer).missing;

export async function onWorkers(): Promise<[Sharded, number]> {
  const shards = await mapToDevice(layer, await workers(2));
  const scaled = pmap(({ w }: Layer, scale: number) => ({ total: w.sum().mul(scale) }));
  // @ts-expect-error: pmap keeps the types of the parameters.
  await scaled(shards, 'text');
  return [shards.b, (await scaled(shards, 2)).total.item()];
}
