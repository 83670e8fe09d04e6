// The core's bytes, read from the package's file.
import { createRequire } from 'node:module';

export function coreBytes(): Uint8Array<ArrayBuffer> {
  // Importing node:fs would load all of its lazy parts, which takes longer than reading the core.
  const files = createRequire(import.meta.url)('node:fs') as typeof import('node:fs');
  return files.readFileSync(new URL('../core.wasm', import.meta.url));
}
