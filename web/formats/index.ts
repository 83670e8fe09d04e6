// The second C++ module: src/formats, through src/bindings/formats. The main entry never imports
// it, and it is compiled when it is first used.
import { instantiate, type Core } from '../core/index.js';
import { embeddedBytes } from './embedded.js';
import { createCore } from './glue.js';

// A heap never shrinks, so an instance that a large job has swollen is dropped.
const keptHeapBytes = 64 << 20;

let compiled: WebAssembly.Module | undefined;
let running: Core | undefined;

/** Runs `job` on the module's Embind functions, which it must not keep. */
export function withFormats<Bindings, Result>(job: (bindings: Bindings) => Result): Result {
  compiled ??= new WebAssembly.Module(embeddedBytes());
  const instance = (running ??= instantiate(createCore, compiled));
  try {
    return job(instance.embind as Bindings);
  } finally {
    if (instance.memory.buffer.byteLength > keptHeapBytes) running = undefined;
  }
}
