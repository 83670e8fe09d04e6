// The parsers that are written in TypeScript, on changed files whose checksums are right. Each may
// refuse, but only with an error for the user. Set MUTATIONS=1000000 for a long run.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import * as encoding from 'treejit/encoding';
import { load, save } from 'treejit/io';
import { seeded } from '../support/seeded.js';
import { safetensors } from './io/writers.js';

const rounds = Number(process.env.MUTATIONS ?? 2000);

async function survives(attempt) {
  let accepted = 0;
  for (let seed = 0; seed < rounds; seed++) {
    try {
      await attempt(seeded(seed));
      accepted++;
    } catch (error) {
      const isClear = error instanceof tj.TreejitError && !(error instanceof tj.InternalError);
      assert.ok(isClear, `seed ${seed}: ${error.stack}`);
    }
  }
  assert.ok(accepted > rounds / 100 && accepted < rounds, `${accepted} were accepted`);
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  assert.ok(heapUsed + arrayBuffers < 2 ** 29);
}

function changedBytes(original, { below, pick }) {
  const bytes = [...original];
  for (let left = 1 + below(3); left > 0; left--) {
    const odd = pick([[below(20)], [below(256)], [127], [255, 255, 255, 255, 7], []]);
    bytes.splice(below(bytes.length), pick([1, 1, 1, 0, below(9)]), ...odd);
  }
  return bytes;
}

const tags = 'tensor value number bigint undefined array object map class Pair __proto__ 0 1 2';
const oddValues = [...tags.split(' '), '', 0, 1, 2, -1, 0.5, 1e99, null, true, [], {}, ['a', 'a']];

/** Replaces, drops or repeats parts of the lists in a tree's record. */
function changedTree(text, { below, pick }) {
  const json = JSON.parse(text);
  const listsIn = (item) => (Array.isArray(item) ? [item, ...item.flatMap(listsIn)] : []);
  for (let left = below(3); left > 0; left--) {
    const lists = listsIn(json.nodes);
    const list = pick([json.nodes, pick(lists), pick(lists)]);
    const added = pick([[], [pick(oddValues)], [pick(oddValues)], [pick(lists)]]);
    list.splice(below(list.length), pick([1, 1, 0, 9]), ...structuredClone(added));
  }
  return JSON.stringify(json);
}

class Pair {
  constructor(first, second) {
    Object.assign(this, { first, second });
  }
}
tj.nest.register(Pair, {
  flatten: ({ first, second }) => [[first], second],
  unflatten: (second, children) => new Pair(children[0], second),
});
const treeOf = (x) => ({
  pair: new Pair(x, ['data', 1n]),
  map: new Map([[NaN, [x.neg(), undefined]]]),
});

test('payloads', () => {
  const { stages, EncoderComposer } = encoding;
  const sparse = new EncoderComposer(stages.splitBySmallValue(0.5));
  sparse.addChild(stages.differenceBetweenIntegers(), 'indices');
  const x = { w: tj.arange(40).sin() };
  const cases = [encoding.hadamardQuantization(6, { seed: 1 }), sparse.make()].map((encoder) => [
    encoder,
    encoding.payloadToBytes(encoding.encodeTree(encoder, x)[0]).subarray(0, -4),
  ]);
  return survives((random) => {
    const [encoder, original] = random.pick(cases);
    const bytes = Buffer.from([...changedBytes(original, random), 0, 0, 0, 0]);
    const step = (hash, byte) => Math.imul(hash ^ byte, 0x01000193);
    bytes.writeInt32LE(bytes.subarray(0, -4).reduce(step, 0x811c9dc5), bytes.length - 4);
    const { w } = encoding.decodeTree(encoder, encoding.payloadFromBytes(bytes), x);
    assert.ok(w.size === 40 && w.data().every(Number.isFinite));
  });
});

test('the tree of a checkpoint', async () => {
  const file = Buffer.from(await save(treeOf(tj.ones([2]))));
  const end = 8 + file.readUInt32LE();
  const { __metadata__: metadata, ...tensors } = JSON.parse(file.subarray(8, end));
  await survives((random) => {
    const changed = { 'treejit.tree': changedTree(metadata['treejit.tree'], random) };
    return load(safetensors({ __metadata__: changed, ...tensors }, file.subarray(end)));
  });
});

test('the trees of a saved function', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {});
  const count = tj.variable(tj.scalar(0));
  const args = [treeOf(tj.ones([2]))];
  const body = ({ pair }) => {
    count.assign(count.value.add(1));
    return treeOf(pair.first);
  };
  const saved = tj.jit(body).concrete(...args);
  const original = Buffer.from(saved.save());
  const [trees] = /\{"version.*\n.*?\]\]\}/.exec(original.toString('latin1'));
  const start = original.indexOf(trees);
  const [checksumAt, lengthAt] = [144, 152];
  await survives((random) => {
    const changed = trees.split('\n').map((tree) => changedTree(tree, random));
    // Without the versions, most changed texts fit in the place of the old one.
    const text = changed.join('\n').replaceAll('"version":1,', '').padEnd(trees.length);
    const file = Buffer.from(original);
    file.write(text, start, trees.length);
    const padded = Buffer.concat([file, Buffer.alloc(8)]);
    let sum = BigInt(file.length);
    for (let at = lengthAt; at < file.length; at += 8) {
      sum = BigInt.asUintN(64, (sum ^ padded.readBigUInt64LE(at)) * 0x9e3779b97f4a7c15n);
      sum ^= sum >> 32n;
    }
    file.writeBigUInt64LE(sum, checksumAt);
    tj.loadFunction(file)(...args);
  });
  // Loading so often is warned of, with the line that does it.
  assert.match(warn.mock.calls[0].arguments[0], /100 times at .*mutations\.test\.js/);
});
