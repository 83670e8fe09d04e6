// With shared memory, `set` moves one word at a time, and Buffer's copy is a plain memmove.
export function copyBytes(source: Uint8Array, target: Uint8Array): void {
  Buffer.prototype.copy.call(source, target);
}

// Below this, making a Buffer costs more than clearing the memory does.
const leastUnclearedBytes = 1 << 14;

export function copyOfBytes(source: Uint8Array): Uint8Array<ArrayBuffer> {
  const { length } = source;
  const isShort = length < leastUnclearedBytes;
  const copy = new Uint8Array(
    isShort ? new ArrayBuffer(length) : Buffer.allocUnsafeSlow(length).buffer,
  );
  copyBytes(source, copy);
  return copy;
}
