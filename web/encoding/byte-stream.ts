// Bytes, counts and texts, written in turn and read back, with a checksum after them.
import { FormatError } from '../errors.js';

const checksumSize = 4;

/** 32-bit FNV-1a. */
export function checksum(bytes: Uint8Array): number {
  let hash = 0x811c9dc5 | 0;
  for (let at = 0; at < bytes.length; at++) hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
  return hash;
}

export class ByteWriter {
  #bytes = new Uint8Array(256);
  #length = 0;

  bytes(bytes: ArrayLike<number>): void {
    const end = this.#length + bytes.length;
    if (end + checksumSize > this.#bytes.length) {
      const written = this.#bytes.subarray(0, this.#length);
      this.#bytes = new Uint8Array(Math.max(end + checksumSize, 2 * this.#bytes.length));
      this.#bytes.set(written);
    }
    this.#bytes.set(bytes, this.#length);
    this.#length = end;
  }

  /** Seven bits to a byte, the low ones first. The top bit says that more follow. */
  count(value: number): void {
    for (; value > 127; value >>>= 7) this.bytes([(value & 127) | 128]);
    this.bytes([value]);
  }

  text(text: string): void {
    const bytes = new TextEncoder().encode(text);
    this.count(bytes.length);
    this.bytes(bytes);
  }

  finish(): Uint8Array<ArrayBuffer> {
    const bytes = this.#bytes.slice(0, this.#length + checksumSize);
    const sum = checksum(bytes.subarray(0, this.#length));
    new DataView(bytes.buffer).setInt32(this.#length, sum, true);
    return bytes;
  }
}

export class ByteReader {
  /** What is being read, for errors. */
  path = 'payload';
  readonly #bytes: Uint8Array;
  readonly #end: number;
  #next = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
    this.#end = bytes.length - checksumSize;
  }

  refuse(fault: string): never {
    throw FormatError.at(this.path, `${fault}. Have the payload sent again.`);
  }

  bytes(count: number): Uint8Array {
    if (!(count <= this.#end - this.#next)) this.refuse('the bytes end too early');
    return this.#bytes.subarray(this.#next, (this.#next += count));
  }

  count(): number {
    for (let [value, weight] = [0, 1]; weight < 2 ** 32; weight *= 128) {
      const byte = this.bytes(1)[0]!;
      value += (byte & 127) * weight;
      if (byte < 128) return value;
    }
    return this.refuse('a count is too large');
  }

  text(): string {
    return new TextDecoder('utf-8', { ignoreBOM: true }).decode(this.bytes(this.count()));
  }

  get bytesLeft(): number {
    return this.#end - this.#next;
  }

  finish(): void {
    this.path = 'payload';
    const { buffer, byteOffset } = this.#bytes;
    if (this.bytesLeft > 0) this.refuse('there are bytes after its last tensor');
    const stored = new DataView(buffer, byteOffset).getInt32(this.#end, true);
    if (stored !== checksum(this.#bytes.subarray(0, this.#end))) {
      this.refuse('the checksum shows that bytes have changed');
    }
  }
}
