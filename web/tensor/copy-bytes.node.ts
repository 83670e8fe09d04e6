// With shared memory, `set` moves one word at a time, and Buffer's copy is a plain memmove.
export function copyBytes(source: Uint8Array, target: Uint8Array): void {
  Buffer.prototype.copy.call(source, target);
}
