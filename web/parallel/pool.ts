// The caller's side of the thread pool. It takes chunks itself and waits only for those that a
// helper has taken, so a helper that is late, busy or gone costs nothing but its help.
import { script } from 'script:helper';
import type { SharedCore } from '../core/threads.js';
import { bellOf, Cell, changesSoon, Chunk, take } from './board.js';
import type { KernelsMessage, RunChunk, StartMessage } from './board.js';
import { processorCount, spawn, type Spawned } from './spawn.js';

// Past this, memory is the limit of most kernels, and each thread costs megabytes.
const mostDefaultThreads = 8;
// A helper is given up for dead after this long, and this many times the caller's own share.
const patienceMilliseconds = 5000;
const patienceFactor = 100;
const napMilliseconds = 20;

export class Pool {
  /** The caller included. It falls to 1 when the pool closes, as any failure makes it. */
  size: number;
  /** Resolves once all helpers have started or the pool has closed. */
  readonly settled: Promise<unknown>;
  readonly #core: SharedCore;
  readonly #board = new Int32Array(new SharedArrayBuffer(4 * Cell.Count));
  readonly #helpers: Spawned[] = [];
  /** The slots that helpers have not been told of. */
  readonly #changed = new Set<number>();
  #settle!: (value?: unknown) => void;
  #isFlushQueued = false;

  constructor(core: SharedCore, size = Math.min(processorCount(), mostDefaultThreads)) {
    this.#core = core;
    this.size = size;
    this.settled = new Promise((resolve) => (this.#settle = resolve));
    if (size === 1) this.#settle();
    else this.#attempt(() => this.#start());
  }

  /** Whether the helpers keep Node from exiting. */
  hold(isHeld: boolean): void {
    for (const helper of this.#helpers) helper.hold(isHeld);
  }

  close(): void {
    this.size = 1;
    Atomics.store(this.#board, Cell.Version, -1);
    this.#ring(1 + this.#helpers.length);
    for (const helper of this.#helpers.splice(0)) helper.terminate();
    this.#settle();
  }

  noteChange(slot: number): void {
    if (this.size === 1) return;
    this.#changed.add(slot);
    // A new kernel can wait for a job, but an evicted one should be let go.
    if (this.#core.kernels.has(slot) || this.#isFlushQueued) return;
    this.#isFlushQueued = true;
    queueMicrotask(() => {
      this.#isFlushQueued = false;
      this.#flush();
    });
  }

  share(
    runChunk: RunChunk,
    job: number,
    chunkCount: number,
    threadCount: number,
    rooms: number,
    roomBytes: number,
  ): void {
    const board = this.#board;
    this.#flush();
    board[Cell.Job] = job;
    board[Cell.ChunkCount] = chunkCount;
    board[Cell.ThreadCount] = threadCount;
    board[Cell.Rooms] = rooms;
    board[Cell.RoomBytes] = roomBytes;
    // The first chunk is the caller's, whose time tells how long another's may take.
    for (let chunk = 1; chunk < chunkCount; chunk++) {
      Atomics.store(board, Cell.Chunks + chunk, Chunk.Open);
    }
    this.#ring(threadCount);
    const start = performance.now();
    let chunk = 0;
    try {
      for (; chunk < chunkCount; chunk++) {
        if (chunk === 0 || this.#withdraw(chunk)) runChunk(job, chunk, 0);
      }
      const patience = patienceMilliseconds + patienceFactor * (performance.now() - start);
      for (chunk = 1; chunk < chunkCount; chunk++) {
        if (this.#reclaim(chunk, patience)) runChunk(job, chunk, 0);
      }
    } catch (error) {
      // No helper may still be writing when the job's memory is freed.
      for (chunk = 1; chunk < chunkCount; chunk++) this.#reclaim(chunk, patienceMilliseconds);
      throw error;
    }
  }

  #attempt(action: () => void): void {
    try {
      action();
    } catch {
      this.close();
    }
  }

  #start(): void {
    const { memory, kernels } = this.#core;
    const coreBytes = this.#core.bytes();
    let starting = this.size - 1;
    for (let thread = 1; thread < this.size; thread++) {
      const helper = spawn(script, () => this.close());
      this.#helpers.push(helper);
      helper.port.addEventListener('message', () => --starting === 0 && this.#settle());
      helper.hold(false);
      const message: StartMessage = { thread, board: this.#board, memory, coreBytes };
      helper.port.postMessage(message);
    }
    for (const slot of kernels.keys()) this.#changed.add(slot);
    this.#send();
  }

  #flush(): void {
    if (this.#changed.size > 0 && this.size > 1) this.#attempt(() => this.#send());
  }

  #send(): void {
    const { kernels } = this.#core;
    const changes: KernelsMessage = Array.from(this.#changed, (slot) => [slot, kernels.get(slot)]);
    this.#changed.clear();
    Atomics.add(this.#board, Cell.Version, 1);
    for (const helper of this.#helpers) helper.port.postMessage(changes);
    this.#ring(this.size);
  }

  #ring(threadCount: number): void {
    for (let thread = 1; thread < threadCount; thread++) {
      Atomics.add(this.#board, bellOf(thread), 1);
      Atomics.notify(this.#board, bellOf(thread));
    }
  }

  /** Takes an open chunk for the caller, who needs to tell nobody when it is done. */
  #withdraw(chunk: number): boolean {
    if (!take(this.#board, chunk)) return false;
    Atomics.store(this.#board, Cell.Chunks + chunk, Chunk.Done);
    return true;
  }

  /** Waits until no helper has the chunk, and tells whether it is still to be run. */
  #reclaim(chunk: number, patience: number): boolean {
    const [board, cell] = [this.#board, Cell.Chunks + chunk];
    while (Atomics.load(board, cell) !== Chunk.Done) {
      if (this.#withdraw(chunk)) return true;
      if (changesSoon(board, cell, Chunk.Taken)) continue;
      if (patience < 0) {
        this.close();
        return true;
      }
      patience -= nap(board, cell);
    }
    return false;
  }
}

/** Gives the milliseconds that count as waited. Time that the whole process was stopped does not. */
function nap(board: Int32Array, cell: number): number {
  const start = performance.now();
  // A page's own thread may not sleep.
  if (typeof document === 'undefined') Atomics.wait(board, cell, Chunk.Taken, napMilliseconds);
  else changesSoon(board, cell, Chunk.Taken);
  return Math.min(performance.now() - start, napMilliseconds);
}
