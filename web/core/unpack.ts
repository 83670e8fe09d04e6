// Reads back bytes that the build embedded as text (tools/build/embed.js).

export function unpack(text: string, spellings: readonly string[]): Uint8Array<ArrayBuffer> {
  const byteOf = new Int16Array(128 * 128).fill(-1);
  const append = (key: number, code: number): number => key * 128 + code;
  spellings.forEach((spelling, byte) => {
    byteOf[Array.from(spelling, (character) => character.charCodeAt(0)).reduce(append)] = byte;
  });

  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let index = 0; index < text.length;) {
    const code = text.charCodeAt(index++);
    const byte = byteOf[code]!;
    bytes[length++] = byte >= 0 ? byte : byteOf[append(code, text.charCodeAt(index++))]!;
  }
  return bytes.subarray(0, length);
}
