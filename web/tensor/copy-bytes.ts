// The host's fastest copy between arrays of one length, of which one may be in shared memory.
export function copyBytes(source: Uint8Array, target: Uint8Array): void {
  target.set(source);
}

/** Likewise into a new array, which is not cleared first. */
export function copyOfBytes(source: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(source);
}
