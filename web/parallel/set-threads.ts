import { core } from '../core/index.js';
import { threads } from '../core/threads.js';
import { ValueError } from '../errors.js';
import { mostThreads } from './board.js';
import { Pool } from './pool.js';

export function checkCount(place: string, count: number): void {
  if (Number.isInteger(count) && count >= 1 && count <= mostThreads) return;
  const given = typeof count === 'number' ? count : typeof count;
  throw new ValueError(`${place}: expected a whole number from 1 to ${mostThreads}, not ${given}.`);
}

/**
 * Sets how many threads share a large kernel, the calling one included. Resolves, once they are
 * ready, to how many there are: 1 where the host has no shared memory or forbids workers.
 */
export async function setThreads(count: number): Promise<number> {
  checkCount('setThreads', count);
  core();
  if (!threads.core) return 1;
  threads.workLeft = Infinity;
  if (threads.pool?.size !== count) {
    threads.pool?.close();
    threads.pool = new Pool(threads.core, count);
  }
  const { pool } = threads;
  pool.hold(true);
  await pool.settled;
  pool.hold(false);
  return pool.size;
}
