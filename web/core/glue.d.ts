// Emscripten's JavaScript for the core, which the build supplies.
export interface Glue {
  readonly wasmMemory: WebAssembly.Memory;
  readonly wasmTable: WebAssembly.Table;
}

export function createCore(settings: { compiled: WebAssembly.Module }): Glue;
