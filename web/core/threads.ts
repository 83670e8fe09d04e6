// All of threading that the main entry holds: a memory that can be shared, a record of the kernels
// that helpers would need, and the decision to start the pool of web/parallel/pool.ts.
import type { Pool } from '../parallel/pool.js';
import { canShareMemory, withPoolClass } from './thread-host.js';

/** A function of an emitted module. */
export type KernelFunction = readonly [module: WebAssembly.Module, index: number];

/** What a pool needs of the core. */
export interface SharedCore {
  readonly memory: WebAssembly.Memory;
  /** By their slots in the core's table. */
  readonly kernels: Map<number, KernelFunction>;
  bytes(): Uint8Array;
}

// About as long as starting a thread takes, in the grains of src/runtime/division.h.
const workBeforeStarting = 500;

/** Makes a module that imports a memory with a maximum import it as shared. */
function markShared(bytes: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
  // The import's name, its kind, and the flags of its limits.
  const pattern = '\x06memory\x02\x01';
  const start = bytes.findIndex(
    (byte, at) =>
      byte === 6 && String.fromCharCode(...bytes.subarray(at, at + pattern.length)) === pattern,
  );
  bytes[start + pattern.length - 1] = 3;
  return bytes;
}

/** The core calls these methods; see src/bindings/{threads,wasm_backend}.cpp. */
class Threads {
  /** Undefined where there is only one thread. */
  core: SharedCore | undefined;
  pool: Pool | undefined;
  /** Infinite once the pool's size is settled. */
  workLeft = workBeforeStarting;

  /** Gives the core's bytes, fit for `this.core.memory` if the host can share one. */
  prepare(packaged: () => Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer> {
    if (!canShareMemory) return packaged();
    try {
      // The limits of cmake/wasm.cmake.
      const memory = new WebAssembly.Memory({ initial: 64, maximum: 65536, shared: true });
      this.core = { memory, kernels: new Map(), bytes: () => markShared(packaged()) };
    } catch {
      // A shared memory reserves its maximum, which a small address space cannot give.
      return packaged();
    }
    return markShared(packaged());
  }

  /** Without a module, the slot was cleared. */
  noteKernel(slot: number, module?: WebAssembly.Module, index = 0): void {
    if (module) this.core?.kernels.set(slot, [module, index]);
    else this.core?.kernels.delete(slot);
    this.pool?.noteChange(slot);
  }

  count(work: number): number {
    const { core } = this;
    if (core && (this.workLeft -= work) < 0) {
      this.workLeft = Infinity;
      withPoolClass((PoolClass) => (this.pool ??= new PoolClass(core)));
    }
    return this.pool?.size ?? 1;
  }

  share(...job: Parameters<Pool['share']>): void {
    this.pool!.share(...job);
  }
}

export const threads = new Threads();
