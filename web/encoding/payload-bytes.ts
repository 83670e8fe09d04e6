// Payloads as bytes. docs/encoding.md describes the format.
import { FormatError, LimitError, ValueError } from '../errors.js';
import { isObjectKind, kindOf } from '../nest/node.js';
import { fromElements } from '../tensor/create.js';
import { bytesIn, byteSize, dtypes, type DType } from '../tensor/dtype.js';
import { tidy, type Tensor } from '../tensor/index.js';
import { borrowBytes } from '../tensor/read.js';
import { handOver } from '../tensor/tensor.js';
import { checkedTypeOf, maxRank } from '../tensor/type.js';
import { entryPath, type Payload } from './bundle.js';
import { ByteReader, ByteWriter } from './byte-stream.js';
import { fingerprints } from './fingerprint.js';
import { regroupBits } from './ops.js';
import { wordBits } from './stages/bitpacking.js';
import { checked, product } from './stages/checks.js';

const magic = [...'TJE'].map((letter) => letter.charCodeAt(0));
const version = 1;
/** In place of a dtype's number: int32 that are stored without their four unused bits. */
const narrowWords = 127;
// A few bytes can repeat a long segment, so paths have a bound.
const longestPath = 4096;

const narrowSize = (count: number) => Math.ceil((count * wordBits) / 8);

function isNarrow(x: Tensor): boolean {
  if (x.dtype !== 'int32' || x.size < 2) return false;
  return x.min().item() >= 0 && x.max().item() < 2 ** wordBits;
}

function writeTensor(writer: ByteWriter, x: Tensor, path: string): void {
  const narrows = isNarrow(x);
  for (const count of [narrows ? narrowWords : dtypes.indexOf(x.dtype), x.rank, ...x.shape]) {
    writer.count(count);
  }
  const stored = narrows ? regroupBits(x, wordBits, 8, narrowSize(x.size), 'uint8') : x;
  writer.bytes(borrowBytes(stored, path));
}

/** Compact bytes of any object of tensors, with a version and a checksum. */
export function payloadToBytes(payload: Readonly<Payload>): Uint8Array<ArrayBuffer> {
  if (!isObjectKind(kindOf(payload))) {
    const remedy = 'Pass the first of the two results of encode.';
    throw new ValueError(`payload: expected an object of tensors. ${remedy}`, 'payload');
  }
  const writer = new ByteWriter();
  const entries = Object.entries(payload);
  writer.bytes([...magic, version]);
  writer.count(entries.length);
  const known = new Map<string, number>();
  for (const [key, value] of entries) {
    const path = entryPath('payload', key);
    if (key.length > longestPath) {
      throw LimitError.at(path, `a path may have ${longestPath} characters at most.`);
    }
    const segments = key.split('/');
    writer.count(segments.length);
    for (const segment of segments) {
      writer.count(known.get(segment) ?? known.size);
      if (known.has(segment)) continue;
      known.set(segment, known.size);
      writer.text(segment);
    }
    const tensor = checked(value, path);
    // Refuses what is not on the CPU by its path, before any op does so without.
    borrowBytes(tensor, path);
    tidy(() => writeTensor(writer, tensor, path));
  }
  const fingerprint = fingerprints.get(payload);
  if (fingerprint !== undefined) writer.bytes(bytesIn(Uint32Array.of(fingerprint)));
  return writer.finish();
}

function readKey(reader: ByteReader, known: string[]): string {
  const segments = [];
  for (let [left, length] = [reader.count(), -1]; left > 0; left--) {
    const number = reader.count();
    if (number === known.length) known.push(reader.text());
    const segment = known[number] ?? reader.refuse('a path has an unknown segment');
    if ((length += segment.length + 1) > longestPath) reader.refuse('a path is too long');
    segments.push(segment);
  }
  return segments.join('/');
}

const tensorOf = (dtype: DType, shape: number[], bytes: Uint8Array) =>
  handOver(fromElements(checkedTypeOf(dtype, shape), bytes));

/** Gives what makes the tensor, so that nothing is made of bytes that fail the checksum. */
function readTensor(reader: ByteReader): () => Tensor {
  const [code, rank] = [reader.count(), reader.count()];
  const dtype = code === narrowWords ? 'int32' : (dtypes[code] ?? reader.refuse('no such dtype'));
  if (rank > maxRank) reader.refuse(`the rank is above ${maxRank}`);
  const shape = Array.from({ length: rank }, () => reader.count());
  if (shape.some((size) => size >= 2 ** 31)) reader.refuse('a size is too large');
  const count = product(shape);
  const bytes = reader.bytes(code === narrowWords ? narrowSize(count) : count * byteSize(dtype));
  if (dtype === 'bool' && bytes.some((byte) => byte > 1)) reader.refuse('a bool is not 0 or 1');
  if (code !== narrowWords) return () => tensorOf(dtype, shape, bytes);
  return () => {
    const stream = tensorOf('uint8', [bytes.length], bytes);
    return regroupBits(stream, 8, wordBits, count, dtype).reshape(shape);
  };
}

/** The inverse of `payloadToBytes`. Damaged bytes are a `FormatError`. */
export function payloadFromBytes(given: ArrayBufferView | ArrayBuffer): Payload {
  if (!ArrayBuffer.isView(given) && !(given instanceof ArrayBuffer)) {
    throw new ValueError('bytes: expected a Uint8Array or an ArrayBuffer.', 'bytes');
  }
  const bytes = bytesIn(given);
  if (magic.some((byte, index) => bytes[index] !== byte)) {
    throw new FormatError('payload: these bytes are not from payloadToBytes.', 'payload');
  }
  const reader = new ByteReader(bytes);
  const found = reader.bytes(magic.length + 1).at(-1);
  if (found !== version) {
    const fault = `it has version ${found}, and this treejit reads version ${version}`;
    throw new FormatError(`payload: ${fault}. Use one release on both sides.`, 'payload');
  }
  const known: string[] = [];
  const makers = new Map<string, () => Tensor>();
  for (let left = reader.count(); left > 0; left--) {
    const key = readKey(reader, known);
    reader.path = entryPath('payload', key);
    if (makers.has(key)) reader.refuse('this path comes twice');
    makers.set(key, readTensor(reader));
    reader.path = 'payload';
  }
  const mark = reader.bytesLeft === 4 ? Uint8Array.from(reader.bytes(4)) : null;
  reader.finish();
  const payload = Object.fromEntries([...makers].map(([key, make]) => [key, tidy(make)]));
  if (mark) fingerprints.set(payload, new Uint32Array(mark.buffer)[0]!);
  return payload;
}
