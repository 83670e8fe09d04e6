// Reads back bytes that the build embedded as text (tools/build/embed.js).

export function unpack(text: string, spellings: readonly string[]): Uint8Array<ArrayBuffer> {
  // At `128 * previous + character`, where `previous` is a prefix or 0: the byte, or a prefix + 256.
  const table = new Uint16Array(128 * 128);
  spellings.forEach((spelling, byte) => {
    const prefix = spelling.length > 1 ? spelling.charCodeAt(0) : 0;
    table[prefix] = 256 + prefix;
    table[128 * prefix + spelling.charCodeAt(spelling.length - 1)] = byte;
  });

  // In place, and without branches, which the text would make unpredictable.
  const bytes = new TextEncoder().encode(text);
  let length = 0;
  for (let index = 0, prefix = 0; index < bytes.length; index++) {
    const entry = table[128 * prefix + bytes[index]!]!;
    bytes[length] = entry;
    length += 1 - (entry >> 8);
    prefix = entry & 127 & -(entry >> 8);
  }
  return bytes.subarray(0, length);
}
