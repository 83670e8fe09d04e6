// Threads in a browser. A worker starts only after its parent yields, so nothing is lost by
// fetching the pool when it is first needed.
import type { Pool } from '../parallel/pool.js';

export const canShareMemory = globalThis.crossOriginIsolated === true;

export function withPoolClass(use: (PoolClass: typeof Pool) => void): void {
  import('../parallel/pool.js').then(
    (module) => use(module.Pool),
    // A page that has gone offline carries on with one thread.
    () => {},
  );
}
