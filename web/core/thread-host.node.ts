// Threads in Node, where a script that never yields must get its pool too.
import { Pool } from '../parallel/pool.js';

export const canShareMemory = true;

export function withPoolClass(use: (PoolClass: typeof Pool) => void): void {
  use(Pool);
}
