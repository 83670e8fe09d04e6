// tj.nest: nested arrays, objects, Maps and registered classes. See docs/structures.md.
export { assertSameStructure, diff, type Difference } from './compare.js';
export { mergeDicts } from './dicts.js';
export {
  flatten,
  flattenUpTo,
  flattenWithJoinedPaths,
  flattenWithPaths,
  leaves,
  packAs,
  structure,
  unflatten,
} from './flatten.js';
export { map, mapUpTo, mapWithPath, reduce } from './map.js';
export { broadcastPrefix, merge, partition, transpose } from './rearrange.js';
export { register, type ClassHandlers } from './registry.js';
export type { Structure } from './structure.js';
export type { LeafOf, LeafOptions, MapLeaves, Nested, Path } from './types.js';
export { ravel, splitStatic } from './tensors.js';
