// What a pool and its helpers share: messages, and a board of 32-bit cells for the current job.
//
// A job's cells are written before its chunks are opened, and hold until all are done. So a thread
// may trust them only while it has taken a chunk.
import type { KernelFunction } from '../core/threads.js';

export const mostThreads = 64;

export const enum Cell {
  /** Counts the messages of kernels, which a helper must have read to work. Negative when closed. */
  Version,
  Job,
  ChunkCount,
  ThreadCount,
  Rooms,
  RoomBytes,
  /** A bell for each thread, a cache line apart. */
  Bells = 16,
  /** A `Chunk` for each; src/runtime/division.cpp makes at most 8 for a thread. */
  Chunks = Bells + 16 * 64,
  Count = Chunks + 8 * 64,
}

export const enum Chunk {
  Done,
  Open,
  Taken,
}

export interface StartMessage {
  readonly thread: number;
  readonly board: Int32Array;
  readonly memory: WebAssembly.Memory;
  readonly coreBytes: Uint8Array;
}

/** Slots of the core's table with their new contents. */
export type KernelsMessage = readonly (readonly [number, KernelFunction | undefined])[];

/** src/bindings/threads.cpp */
export type RunChunk = (job: number, chunk: number, thread: number) => void;

// Waking from sleep takes about as long as this many reads.
const spins = 20_000;

export const bellOf = (thread: number): number => Cell.Bells + 16 * thread;

export function take(board: Int32Array, chunk: number): boolean {
  return (
    Atomics.compareExchange(board, Cell.Chunks + chunk, Chunk.Open, Chunk.Taken) === Chunk.Open
  );
}

/** Whether the cell soon stops holding `value`. */
export function changesSoon(board: Int32Array, cell: number, value: number): boolean {
  for (let spin = 0; spin < spins; spin++) if (Atomics.load(board, cell) !== value) return true;
  return false;
}
