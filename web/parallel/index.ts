// `treejit/parallel`: threads that share kernels, and workers that hold shards.
export { setThreads } from './set-threads.js';
