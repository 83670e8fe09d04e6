// The one instance of the C++ core. It starts, synchronously, when it is first used. No module may
// use it while being imported, because `treejit/manual` has no core until `init` is called.
import { Boundary } from './boundary.js';
import { clock } from './clock.js';
import { createCore } from './glue.js';
import { threads } from './threads.js';

export interface Allocator {
  /** Gives 0 when the bytes cannot be had. */
  malloc(bytes: number): number;
  free(pointer: number): void;
  /** Walks the whole heap. */
  allocatedBytes(): number;
}

export interface Core {
  /** Its `buffer` is replaced when it grows, so no view may be kept across a call into the core. */
  readonly memory: WebAssembly.Memory;
  /** The growable table that C++ function pointers index. */
  readonly table: WebAssembly.Table;
  readonly embind: object;
  readonly raw: Allocator;
}

let running: Core | undefined;
let packagedBytes: (() => Uint8Array<ArrayBuffer>) | undefined;

export function offerCore(bytes: () => Uint8Array<ArrayBuffer>): void {
  packagedBytes = bytes;
}

/** Starts the core from a compiled module, unless it is running already. */
export function startCore(compiled: WebAssembly.Module): Core {
  if (running) return running;
  const wasmMemory = threads.core?.memory;
  running = instantiate((settings) => createCore({ ...settings, wasmMemory, threads }), compiled);
  return running;
}

/** Starts one of the package's C++ modules from its glue. What it throws is a TreejitError. */
export function instantiate(createGlue: typeof createCore, compiled: WebAssembly.Module): Core {
  const boundary = new Boundary();
  const glue = createGlue({ compiled, craftInvoker: boundary.craftInvoker, clock });
  boundary.glue = glue;
  // Emscripten puts an underscore before the names of C functions.
  const exports: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(glue)) {
    if (name[0] === '_') exports[name.slice(1)] = boundary.guard(value);
  }
  return {
    memory: glue.wasmMemory,
    table: glue.wasmTable,
    get embind() {
      return boundary.embind;
    },
    raw: exports as unknown as Allocator,
  };
}

function startPackagedCore(): Core {
  if (!packagedBytes) {
    throw new Error('treejit/manual has no core yet: call `await init(module)` before using it.');
  }
  let compiled;
  try {
    compiled = new WebAssembly.Module(threads.prepare(packagedBytes));
  } catch (cause) {
    threads.core = undefined;
    throw new Error(
      `treejit could not compile its WebAssembly core (${String(cause)}). Under a content ` +
        "security policy, allow 'wasm-unsafe-eval'. On a host that only takes precompiled " +
        "modules, import 'treejit/manual' and pass 'treejit/core.wasm' to its `init`.",
      { cause },
    );
  }
  return startCore(compiled);
}

export function core(): Core {
  return running ?? startPackagedCore();
}

/** What Embind registered, as the interface that describes one file of src/bindings. */
export function embind<Bindings>(): Bindings {
  return core().embind as Bindings;
}

/** The `extern "C"` exports, likewise. A pointer may come back negative: read it with `>>> 0`. */
export function raw<Exports = unknown>(): Exports & Allocator {
  return core().raw as Exports & Allocator;
}
