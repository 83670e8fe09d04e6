import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import {
  asGatherEncoder,
  decodeTree,
  encodeTree,
  hadamardQuantization,
  payloadFromBytes,
  payloadToBytes,
  uniformQuantization,
} from 'treejit/encoding';
import { assertClose, assertRefused, sample } from './support.js';

const described = (payload) =>
  Object.entries(payload).map(([key, x]) => [key, x.dtype, x.shape, x.data()]);

// `{ w: [1, -2, 3, 0.5, 4] }` under hadamardQuantization(12). It must decode in every release.
const version1 = Uint8Array.from(
  atob(
    'VEpFAQMFAAF3AQ9lbmNvZGVkX3RlbnNvcnMCEGZsYXR0ZW5lZF92YWx1ZXMDD2hhZGFtYXJkX3ZhbHVlcwQH' +
      'bWluX21heAUBAqS0KcB+lm1ABgABAgMFEHF1YW50aXplZF92YWx1ZXMGEGJpdHBhY2tlZF92YWx1ZXN/AgQB' +
      '4xhHqgIA/9+4xslxAAAGAAcGcGFyYW1zCAhjaGlsZHJlbgIHCQRzZWVkAwECdogpdEiAjfzbWoVZ',
  ),
  (letter) => letter.charCodeAt(0),
);

test('a stored version 1 payload decodes, and is written the same again', () => {
  const payload = payloadFromBytes(version1);
  const { w } = decodeTree(hadamardQuantization(12), payload, { w: tj.spec([5]) });
  assertClose(w, [1, -2, 3, 0.5, 4], 0.003);
  assert.deepEqual(payloadToBytes(payload), version1);
});

test('any tensors and keys come back exactly, from any offset in a buffer', () => {
  const dtypes = ['bool', 'uint8', 'int16', 'uint32', 'int64', 'float16', 'float64', 'complex64'];
  const payload = Object.fromEntries([
    ...dtypes.map((dtype) => [`a/${dtype}`, tj.arange(6).reshape([2, 3]).astype(dtype)]),
    ...[0, 1, 2, 3, 7, 200].map((n) => [`words/${n}`, tj.sub(2 ** 28 - 1, tj.arange(n))]),
    ['wide', tj.tensor(Int32Array.of(2 ** 28, 0))],
    ['negative', tj.tensor(Int32Array.of(-1, 0))],
    ['__proto__', tj.tensor([NaN, -0])],
    ['', tj.scalar(1)],
    ['\ufeff größe//😀/', tj.zeros([3, 0])],
  ]);
  const shifted = Uint8Array.of(0, ...payloadToBytes(payload), 0).subarray(1, -1);
  assert.deepEqual(described(payloadFromBytes(shifted)), described(payload));
  assert.deepEqual(payloadFromBytes(payloadToBytes({}).buffer), {});
});

test('a payload of other settings or shapes is refused, although its tensors would fit', () => {
  const x = tj.tensor([0, 1, 2]);
  const range = (max, options) => uniformQuantization(8, { minMax: [0, max], ...options });
  for (const [sender, receiver, like] of [
    [uniformQuantization(4), uniformQuantization(5), x],
    [range(2), range(4), x],
    [uniformQuantization(4), uniformQuantization(4), tj.spec([4])],
  ]) {
    const [payload] = encodeTree(sender, x);
    assert.equal(decodeTree(receiver, { ...payload }, like).rank, 1);
    for (const sent of [payload, payloadFromBytes(payloadToBytes(payload))]) {
      assertRefused(() => decodeTree(receiver, sent, like), 'ValueError', 'payload');
    }
  }
  const [two, four] = [2, 4].map((max) => asGatherEncoder(range(max), tj.spec([3])));
  const [payload] = two.encode(x, two.getParams()[0]);
  assertRefused(() => four.decodeBeforeSum(payload, four.getParams()[1]), 'ValueError', 'payload');

  const bytes = payloadToBytes(encodeTree(range(2, { stochastic: false, seed: 1 }), x)[0]);
  assertClose(decodeTree(range(2), payloadFromBytes(bytes), x), x, 0.01);
  // FNV-1a of "float32[3](8,0,2(8()))", which every release must give.
  assert.equal(new DataView(bytes.buffer).getUint32(bytes.length - 8, true), 0x8ac96236);
});

test('four bits take four bits', () => {
  const [payload] = encodeTree(hadamardQuantization(4), { w: sample([2 ** 14], 1) });
  const { length } = payloadToBytes(payload);
  assert.ok(length > 2 ** 13 && length < 2 ** 13 + 200, `${length}`);
});

test('every truncation and every changed byte is refused', () => {
  for (let at = 0; at < version1.length; at++) {
    const changed = [1, 128, 255].map((mask) => version1.with(at, version1[at] ^ mask));
    for (const bytes of [version1.subarray(0, at), ...changed]) {
      assert.throws(() => payloadFromBytes(bytes), tj.FormatError, `byte ${at}`);
    }
  }
  assert.throws(() => payloadFromBytes(Uint8Array.of(...version1, 0)), /after its last tensor/);
  assert.throws(() => payloadFromBytes(version1.with(3, 2)), /version 2/);
  const seed = 'payload["w/params/children/flattened_values/params/seed"]';
  assertRefused(() => payloadFromBytes(version1.subarray(0, -3)), 'FormatError', seed);
});

test('what is no payload is refused', () => {
  assertRefused(() => payloadToBytes([{}, []]), 'ValueError', 'payload');
  assertRefused(() => payloadToBytes({ a: 1 }), 'ValueError', 'payload["a"]');
  assertRefused(() => payloadFromBytes('TJE'), 'ValueError', 'bytes');
});
