// An embedded module's code is sorted into streams: opcodes, and each common kind of immediate. Like
// then lies beside like, which makes it a tenth smaller under gzip and a twentieth under Brotli.
import { sectionsOf } from './sections.js';

const codeSection = 10;
// Where a byte stands. Its low three bits are the stream, so alignments lie among the opcodes.
const [opcode, callee, constant, offset, local, alignment] = [0, 1, 2, 3, 4, 8];

/**
 * At `256 * place + byte`, the place of the next byte. Rare instructions are misread, which loses
 * nothing, as splitting and joining misread them alike.
 */
function nextPlaces(): Uint8Array {
  const table = new Uint8Array(256 * (alignment + 1));
  // An immediate goes on while its top bit is set.
  for (const place of [callee, constant, offset, local]) {
    table.fill(place, 256 * place + 0x80, 256 * (place + 1));
  }
  table.fill(callee, 0x10, 0x11).fill(local, 0x20, 0x23).fill(alignment, 0x28, 0x3f);
  return table.fill(constant, 0x41, 0x42).fill(offset, 256 * alignment);
}

/** For the build. `bounds` has where each stream starts, and then where the last one ends. */
export function splitStreams(module: Uint8Array): { bytes: Uint8Array; bounds: number[] } {
  const { start, end } = [...sectionsOf(module)].find(({ id }) => id === codeSection)!;
  const streams: number[][] = Array.from({ length: local + 1 }, () => []);
  const next = nextPlaces();
  let place = opcode;
  for (const byte of module.subarray(start, end)) {
    streams[place & 7]!.push(byte);
    place = next[256 * place + byte]!;
  }
  const [bytes, bounds] = [Uint8Array.from(module), [start]];
  for (const stream of streams) {
    bytes.set(stream, bounds.at(-1));
    bounds.push(bounds.at(-1)! + stream.length);
  }
  return { bytes, bounds };
}

export function joinStreams(bytes: Uint8Array, bounds: number[]): Uint8Array<ArrayBuffer> {
  const module = bytes.slice();
  const cursors = Int32Array.from(bounds);
  const next = nextPlaces();
  for (let at = bounds[0]!, end = bounds.at(-1)!, place = opcode; at < end; at++) {
    place = next[256 * place + (module[at] = bytes[cursors[place & 7]!++]!)]!;
  }
  return module;
}
