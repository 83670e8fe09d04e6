// Emscripten's JavaScript for the core, which the build supplies.
import type { Boundary, BoundaryExports } from './boundary.js';

export interface Glue extends BoundaryExports {
  readonly wasmMemory: WebAssembly.Memory;
  readonly wasmTable: WebAssembly.Table;
}

export function createCore(settings: {
  compiled: WebAssembly.Module;
  craftInvoker: Boundary['craftInvoker'];
}): Glue;
