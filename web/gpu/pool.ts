// Buffers of one usage, kept by size for reuse. Commands run in order, so a buffer may be released
// as soon as its last use is recorded.
import type { Commands } from './commands.js';

const leastBytes = 16;
const leastIdleBudget = 256 << 20;

let lastId = 0;

export class PooledBuffer {
  readonly id = ++lastId;
  #holders = 0;

  constructor(
    readonly pool: Pool,
    readonly handle: GPUBuffer,
    readonly bytes: number,
    readonly generation: number,
  ) {}

  retain(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders === 0) this.pool.give(this);
  }
}

interface Tally {
  usedBytes: number;
  idleBytes: number;
}

// Finalizers run only between tasks, so this is a safety net and no way to keep memory flat. An
// entry must not reach its pool, or no idle buffer could ever be collected.
const dropped = new FinalizationRegistry<{ tally: Tally; handle: GPUBuffer }>(
  ({ tally, handle }) => {
    tally.usedBytes -= handle.size;
    handle.destroy();
  },
);

/** Powers of two, and from a megabyte on finer steps, where waste matters more than reuse. */
function roundedUp(bytes: number): number {
  const power = 2 ** (32 - Math.clz32(Math.max(bytes, leastBytes) - 1));
  const step = power / 16;
  return power <= 1 << 20 ? power : Math.ceil(bytes / step) * step;
}

export class Pool {
  readonly tally: Tally = { usedBytes: 0, idleBytes: 0 };
  #peakBytes = 0;
  #clock = 0;
  #generation = 0;
  readonly #shelves = new Map<number, { buffers: PooledBuffer[]; lastUse: number }>();

  constructor(
    readonly device: GPUDevice,
    readonly commands: Commands,
    readonly usage: number,
    readonly mostBytes: number,
  ) {}

  /** It counts one holder. */
  take(needed: number): PooledBuffer {
    const bytes = Math.min(roundedUp(needed), this.mostBytes);
    this.tally.usedBytes += bytes;
    let buffer = this.#shelves.get(bytes)?.buffers.pop();
    if (buffer) this.tally.idleBytes -= bytes;
    buffer ??= this.#create(bytes);
    buffer.retain();
    return buffer;
  }

  give(buffer: PooledBuffer): void {
    this.tally.usedBytes -= buffer.bytes;
    if (buffer.generation !== this.#generation) return this.#destroy(buffer);
    let shelf = this.#shelves.get(buffer.bytes);
    if (!shelf) this.#shelves.set(buffer.bytes, (shelf = { buffers: [], lastUse: 0 }));
    shelf.buffers.push(buffer);
    shelf.lastUse = ++this.#clock;
    this.tally.idleBytes += buffer.bytes;
  }

  /** After an error any buffer may be invalid, so none made so far is used again. */
  distrust(): void {
    this.#generation++;
    this.#peakBytes = 0;
    this.#trimTo(0);
  }

  #create(bytes: number): PooledBuffer {
    const { tally } = this;
    this.#peakBytes = Math.max(this.#peakBytes, tally.usedBytes);
    this.#trimTo(Math.max(leastIdleBudget, this.#peakBytes));
    const handle = this.device.createBuffer({ size: bytes, usage: this.usage });
    const buffer = new PooledBuffer(this, handle, bytes, this.#generation);
    dropped.register(buffer, { tally, handle }, buffer);
    return buffer;
  }

  #destroy(buffer: PooledBuffer): void {
    // A submit that names a destroyed buffer is refused.
    this.commands.submit();
    dropped.unregister(buffer);
    buffer.handle.destroy();
  }

  #trimTo(budget: number): void {
    const { tally } = this;
    if (tally.idleBytes <= budget) return;
    const stalestFirst = [...this.#shelves.values()].toSorted((a, b) => a.lastUse - b.lastUse);
    for (const { buffers } of stalestFirst) {
      while (buffers.length > 0 && tally.idleBytes > budget) {
        const buffer = buffers.pop()!;
        tally.idleBytes -= buffer.bytes;
        this.#destroy(buffer);
      }
    }
  }
}
