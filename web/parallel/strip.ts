// A second instance of the core must not reset the static data that the first is using.

const headerBytes = 8;
// Start, data, and data count.
const initializingSections = [8, 11, 12];

/** The module without the sections that write to its memory. It overwrites `bytes`. */
export function withoutInitialization(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  let kept = headerBytes;
  for (let end = headerBytes; end < bytes.length;) {
    const start = end++;
    let size = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = bytes[end++]!;
      size |= (byte & 0x7f) << shift;
    }
    end += size;
    if (initializingSections.includes(bytes[start]!)) continue;
    bytes.copyWithin(kept, start, end);
    kept += end - start;
  }
  return bytes.slice(0, kept);
}
