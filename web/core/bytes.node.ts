// The core's bytes, read from the package's file.
export function coreBytes(): Uint8Array<ArrayBuffer> {
  // Importing node:fs would load all of its lazy parts, which takes longer than reading the core.
  return process.getBuiltinModule('node:fs').readFileSync(new URL('../core.wasm', import.meta.url));
}
