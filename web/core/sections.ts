// The outline of a WebAssembly module's bytes.

export const headerBytes = 8;

/** Each section's id and its range of bytes, id and size included. */
export function* sectionsOf(
  module: Uint8Array,
): Generator<{ id: number; start: number; end: number }> {
  for (let end = headerBytes; end < module.length;) {
    const start = end++;
    let size = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = module[end++]!;
      size |= (byte & 0x7f) << shift;
    }
    end += size;
    yield { id: module[start]!, start, end };
  }
}
