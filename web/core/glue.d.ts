// Emscripten's JavaScript for the core, which the build supplies.
import type { Boundary, BoundaryExports } from './boundary.js';
import type { threads } from './threads.js';

export interface Glue extends BoundaryExports {
  readonly wasmMemory: WebAssembly.Memory;
  readonly wasmTable: WebAssembly.Table;
}

export function createCore(settings: {
  compiled: WebAssembly.Module;
  craftInvoker: Boundary['craftInvoker'];
  clock: { now(): number };
  wasmMemory?: WebAssembly.Memory;
  threads?: typeof threads;
}): Glue;
