// Small results that no call has used, such as the losses that a training loop drops. Nothing tells
// a synchronous loop that they are dead, and drivers spend far more on a buffer than its size. So
// after some calls they are packed into shared pages, and their own buffers are used again.
import { wholeWords } from './buffers.js';
import type { Health } from './health.js';
import type { Pool, PooledBuffer } from './pool.js';
import type { GpuStorage } from './storage.js';

const mostStrayBytes = 256;
const pageBytes = 1 << 16;
const callsToWait = 8;

export class Strays {
  readonly #pool: Pool;
  readonly #health: Health;
  /** The small results of each of the latest calls, oldest first. */
  readonly #recent: GpuStorage[][] = Array.from({ length: callsToWait }, () => []);
  #page: PooledBuffer | null = null;
  #pageUsed = 0;

  constructor(pool: Pool, health: Health) {
    this.#pool = pool;
    this.#health = health;
  }

  /** Takes an output of the latest call. */
  watch(storage: GpuStorage): void {
    if (storage.bytes <= mostStrayBytes && storage.uses === 1) this.#recent.at(-1)!.push(storage);
  }

  /** A buffer that holds this storage alone. */
  bindable(storage: GpuStorage): PooledBuffer {
    storage.uses++;
    if (storage.isPacked) this.#move(storage, this.#pool.take(storage.bytes), 0);
    storage.isPacked = false;
    return storage.buffer;
  }

  /** Ends each call's commands. */
  pack(): void {
    this.#recent.push([]);
    for (const storage of this.#recent.shift()!) {
      const isStray = storage.holders > 0 && storage.uses === 1 && !storage.isPacked;
      if (!isStray || this.#health.failureOf(storage.epoch)) continue;
      const bytes = wholeWords(storage.bytes);
      if (this.#pageUsed + bytes > pageBytes) this.closePage();
      this.#page ??= this.#pool.take(pageBytes);
      this.#page.retain();
      this.#move(storage, this.#page, this.#pageUsed);
      this.#pageUsed += bytes;
      storage.isPacked = true;
    }
  }

  closePage(): void {
    this.#page?.release();
    this.#page = null;
    this.#pageUsed = 0;
  }

  #move(storage: GpuStorage, to: PooledBuffer, offset: number): void {
    const { buffer, bytes } = storage;
    this.#pool.commands.copy(buffer.handle, storage.offset, to.handle, offset, bytes);
    buffer.release();
    storage.buffer = to;
    storage.offset = offset;
    // The copy is work like any other, and may fail.
    storage.epoch = this.#health.epoch;
  }
}
