// Writes files as other tools do, from the formats' specifications and with none of treejit's code.
import { deflateRawSync, gzipSync } from 'node:zlib';

export const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function fields(width, ...values) {
  return Buffer.concat(
    values.map((value) => bytesOf(BigUint64Array.of(BigInt(value))).subarray(0, width)),
  );
}

export function rawNpy(header, data, version = 1) {
  const length = fields(version === 1 ? 2 : 4, header.length + 1);
  const parts = [Buffer.from('\x93NUMPY', 'latin1'), fields(1, version, 0), length];
  return Buffer.concat([...parts, Buffer.from(`${header}\n`), bytesOf(data)]);
}

export function npy(descr, shape, data, fortran = 'False') {
  const sizes = shape.map((size) => `${size},`).join(' ');
  return rawNpy(`{'descr': '${descr}', 'fortran_order': ${fortran}, 'shape': (${sizes}), }`, data);
}

export function safetensors(header, data) {
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([fields(8, text.length), text, bytesOf(data)]);
}

/** `streamed` leaves the local records without sizes, as when the output cannot seek. */
export function zip(members, { method = 0, streamed = false, zip64 = false, comment = '' } = {}) {
  const [locals, directory] = [[], []];
  let offset = 0;
  for (const [name, data] of members) {
    const stored = method === 8 ? deflateRawSync(data) : data;
    const checksum = gzipSync(data, { level: 0 }).subarray(-8, -4);
    const sizes = fields(4, stored.length, data.length);
    const start = fields(2, 45, streamed ? 0x808 : 0x800, method, 0, 33);
    const text = Buffer.from(name);
    const local = Buffer.concat([
      fields(4, 0x04034b50),
      start,
      ...(streamed ? [Buffer.alloc(12)] : [checksum, sizes]),
      fields(2, text.length, 4),
      text,
      fields(2, 0xcafe, 0),
      stored,
      ...(streamed ? [checksum, sizes] : []),
    ]);
    const extra = zip64
      ? [fields(2, 0xcafe, 0, 1, 24), fields(8, data.length, stored.length, offset)]
      : [];
    directory.push(
      fields(4, 0x02014b50),
      fields(2, 45),
      start,
      checksum,
      zip64 ? fields(4, 0xffffffff, 0xffffffff) : sizes,
      fields(2, text.length, zip64 ? 32 : 0, 0, 0, 0),
      fields(4, 0, zip64 ? 0xffffffff : offset),
      text,
      ...extra,
    );
    locals.push(local);
    offset += local.length;
  }
  const [count, size] = [members.length, Buffer.concat(directory).length];
  const end64 = [
    fields(4, 0x06064b50),
    fields(8, 44),
    fields(2, 45, 45),
    fields(8, 0, count, count, size, offset),
    fields(4, 0x07064b50, 0),
    fields(8, offset + size),
    fields(4, 1),
  ];
  return Buffer.concat([
    ...locals,
    ...directory,
    ...(zip64 ? end64 : []),
    fields(4, 0x06054b50, 0),
    fields(2, count, count),
    fields(4, size, zip64 ? 0xffffffff : offset),
    fields(2, comment.length),
    Buffer.from(comment),
  ]);
}
