// `treejit/manual`: the main entry's names, for hosts that must supply the compiled core.
import { startCore } from './core/index.js';

export * from './index.js';

/**
 * Starts the library from `treejit/core.wasm`, compiled by the host. Await it once before any other
 * call; further calls do nothing.
 */
export async function init(
  module: WebAssembly.Module | PromiseLike<WebAssembly.Module>,
): Promise<void> {
  const compiled = await module;
  if (!(compiled instanceof WebAssembly.Module)) {
    throw new TypeError(
      "init: expected a WebAssembly.Module. Import 'treejit/core.wasm' as your host's " +
        'documentation says, or pass its bytes through WebAssembly.compile.',
    );
  }
  startCore(compiled);
}
