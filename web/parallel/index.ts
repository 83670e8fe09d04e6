// `treejit/parallel`: threads that share kernels, and workers that hold shards.
export { setThreads } from './set-threads.js';
export { mapToDevice, type ShardedTree } from './map-to-device.js';
export { pmap, type Mapped, type PmapOptions } from './pmap.js';
export type { WorkerMemoryUse } from './service.js';
export { Sharded } from './sharded.js';
export { barrier, workers, type Workers } from './workers.js';
