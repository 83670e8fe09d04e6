// Files that treejit did not write.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { tensor } from 'treejit';
import { load, loadMetadata, save } from 'treejit/io';
import { bytesOf, npy, rawNpy, safetensors, zip } from './writers.js';

const complexValues = [
  { re: 1, im: 2 },
  { re: 3, im: 4 },
];

// The dtype, its codes in npy and safetensors, stored elements, and their values.
const samples = [
  ['bool', 'b1', 'BOOL', Uint8Array.of(0, 1), [false, true]],
  ['uint8', 'u1', 'U8', Uint8Array.of(1, 255)],
  ['int8', 'i1', 'I8', Int8Array.of(1, -128)],
  ['uint16', 'u2', 'U16', Uint16Array.of(1, 65534)],
  ['int16', 'i2', 'I16', Int16Array.of(1, -300)],
  ['uint32', 'u4', 'U32', Uint32Array.of(1, 2 ** 32 - 2)],
  ['int32', 'i4', 'I32', Int32Array.of(1, -70000)],
  ['uint64', 'u8', 'U64', BigUint64Array.of(1n, 2n ** 64n - 2n)],
  ['int64', 'i8', 'I64', BigInt64Array.of(1n, -(2n ** 60n) - 1n)],
  ['float16', 'f2', 'F16', Uint16Array.of(0x3e00, 0xfc00), [1.5, -Infinity]],
  ['bfloat16', 'V2', 'BF16', Uint16Array.of(0x3fc0, 0xc120), [1.5, -10]],
  ['float32', 'f4', 'F32', Float32Array.of(-0, NaN)],
  ['float64', 'f8', 'F64', Float64Array.of(0.1, 5e-324)],
  ['complex64', 'c8', 'C64', Float32Array.of(1, 2, 3, 4), complexValues],
  ['complex128', 'c16', null, Float64Array.of(1, 2, 3, 4), complexValues],
];

function bigEndian(data) {
  const bytes = Buffer.from(bytesOf(data));
  return data.BYTES_PER_ELEMENT === 1 ? bytes : bytes[`swap${8 * data.BYTES_PER_ELEMENT}`]();
}

const entry = (dtype, shape, ...offsets) => ({ dtype, shape, data_offsets: offsets });
const pair = Float32Array.of(1, 2);
const refused = (file, message) => assert.rejects(load(file), { name: 'FormatError', message });

test('every dtype loads, in either byte order, and saves', async () => {
  for (const [dtype, descr, code, data, values = [...data]] of samples) {
    const found = [
      await load(npy(`<${descr}`, [2], data)),
      await load(npy(`>${descr}`, [2], bigEndian(data))),
    ];
    if (code)
      found.push((await load(safetensors({ x: entry(code, [2], 0, data.byteLength) }, data))).x);
    for (const format of ['safetensors', 'npz', 'npy'])
      found.push(await load(await save(found[0], { format })));
    for (const loaded of found) assert.deepEqual([loaded.dtype, loaded.toArray()], [dtype, values]);
  }
});

test('saved files have the bytes that the specifications give', async () => {
  const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }".padEnd(117);
  assert.deepEqual(bytesOf(await save(tensor(pair), { format: 'npy' })), rawNpy(header, pair));
  const file = bytesOf(await save({ flag: Uint8Array.of(7), w: pair }));
  const dataStart = 8 + file.readUInt32LE(0);
  assert.equal(dataStart % 8, 0);
  assert.deepEqual(JSON.parse(file.subarray(8, dataStart)), {
    flag: entry('U8', [1], 8, 9),
    w: entry('F32', [2], 0, 8),
  });
  assert.deepEqual([...file.subarray(dataStart)], [...bytesOf(pair), 7]);
});

test('npy headers as their writers spell them', async () => {
  const headers = [
    ["{'shape': (1L, 2L), 'fortran_order': False, 'descr': '<f4'}", 1],
    ['{"descr":"=f4","fortran_order":True,"shape":(1,2)}\r', 2],
    ["{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }".padEnd(70_000), 3],
  ];
  for (const [header, version] of headers) {
    assert.deepEqual((await load(rawNpy(header, pair, version))).toArray(), [[1, 2]]);
  }
  assert.equal((await load(npy('<f8', [], Float64Array.of(7)))).toArray(), 7);
  assert.deepEqual((await load(npy('<f4', [3, 0], Buffer.of(), 'True'))).shape, [3, 0]);
  assert.deepEqual([...(await load(npy('|b1', [2], Buffer.of(0, 255)))).data()], [0, 1]);
});

test('archives as their writers lay them out, with arrays larger than one piece', async () => {
  const [rows, columns] = [301, 457];
  const expected = Int32Array.from({ length: rows * columns }, (_, index) => index);
  const byColumn = expected.map((index) => (index % rows) * columns + Math.floor(index / rows));
  const members = [
    ['model/', Buffer.of()],
    ['model/größe.npy', npy('>i4', [rows, columns], bigEndian(byColumn), 'True')],
    ['__MACOSX/model/._größe.npy', Buffer.from('resource fork')],
    ['__proto__', npy('<f4', [2], pair)],
  ];
  for (const options of [
    {},
    { method: 8, streamed: true, comment: 'x' },
    { method: 8, zip64: true },
  ]) {
    const loaded = await load(zip(members, options));
    assert.deepEqual(Object.keys(loaded), ['model/größe', '__proto__']);
    assert.deepEqual(loaded['model/größe'].data(), expected);
    assert.equal(loaded['model/größe'].sub(1).max().item(), rows * columns - 2);
  }
  assert.deepEqual(await load(zip([])), {});
});

test('bytes may come in any wrapper, at any offset', async () => {
  const file = safetensors({ __metadata__: { format: 'pt' }, x: entry('F32', [2], 0, 8) }, pair);
  const odd = Buffer.concat([Buffer.of(0), file]).subarray(1);
  for (const wrapped of [odd, new Uint8Array(file).buffer, new Blob([file]), new Response(file)]) {
    assert.deepEqual((await load(wrapped)).x.toArray(), [1, 2]);
  }
  assert.deepEqual(await loadMetadata(file), { format: 'pt' });
  await assert.rejects(load('model.npz'), /readFile/);
  await assert.rejects(load(new Response('', { status: 404 })), /status 404/);
});

test('pickles and other strangers are named', async () => {
  await refused(npy('|O', [1], Buffer.from('\x80\x04N.', 'latin1')), /pickled/);
  await refused(zip([['model/data.pkl', Buffer.of(0x80)]]), /PyTorch/);
  await refused(zip([['labels.npy', npy('<U2', [1], pair)]]), /^file.labels: .*\(text\)/);
  await refused(rawNpy("{'descr': [('x', '<f4')], 'shape': (2,)}", pair), /named fields/);
  await refused(safetensors({ x: entry('F8_E4M3', [8], 0, 8) }, pair), /^file.x: .*F8_E4M3/);
  await refused(gzipSync(npy('<f4', [2], pair)), /gzip/);
  await refused(Buffer.from(npy('<f4', [2], pair).toString()), /read as text/);
  await refused(Buffer.from('a,b\n1,2\n'), /not safetensors, npy or npz/);
});

test('damage is named', async () => {
  const member = ['w.npy', npy('<f4', [2], pair)];
  const flipped = zip([member]);
  flipped[flipped.indexOf(bytesOf(pair))] ^= 1;
  await refused(flipped, /^file.w: .*checksum/);
  await refused(zip([member]).subarray(0, -10), /cut short/);
  await refused(zip([member, member]), /two arrays/);
  await refused(zip([member], { method: 12 }), /method 12/);
  await refused(npy('<f4', [3], pair), /need 12 bytes, but 8/);
  await refused(npy('<f4', [2 ** 40, 2 ** 40], pair), /impossible/);
  await refused(safetensors({ x: entry('F32', [3], 0, 12) }, pair), /cut short/);
  await refused(safetensors({ x: entry('F32', [1], 0, 8) }, pair), /need 4 bytes/);
  await refused(
    safetensors({ x: entry('F32', [2], 0, 8), y: entry('F32', [1], 4, 8) }, pair),
    /overlaps/,
  );
  await refused(safetensors({ x: entry('F32', [-2], 0, 8) }, pair), /whole numbers/);
  await assert.rejects(load(npy('<f4', [...Array(16).fill(1), 2], pair)), /16 axes/);
});
