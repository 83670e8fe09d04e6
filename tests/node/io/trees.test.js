import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nest, ones, scalar, spec, tensor, Tensor, variable, zeros } from 'treejit';
import { load, loadMetadata, restore, RestoreError, save } from 'treejit/io';
import { Renamer } from 'treejit/util';
import { bare, Layer, naiveLeaves, Point } from '../nest/corpus.js';
import { safetensors } from './writers.js';

const mapTensors = (fn, tree) =>
  nest.map((leaf) => (leaf instanceof Tensor ? fn(leaf) : leaf), tree);
const plain = (tree) => mapTensors((leaf) => `${leaf.dtype} ${leaf.toArray()}`, tree);
const outlined = (outline) =>
  safetensors({ __metadata__: { 'treejit.tree': JSON.stringify(outline) } }, Buffer.of());

test('a tree comes back with its containers, key order, statics and awkward keys', async () => {
  const keys = [
    'z',
    'a/b',
    'a/b~2',
    '',
    '__proto__',
    '__metadata__',
    '\ud800',
    '\ud801',
    'nul\0',
    '\ufeffx',
    '"😀"',
    '__MACOSX/._',
  ];
  const awkward = Object.fromEntries(keys.map((key, index) => [key, scalar(index)]));
  const trees = [
    awkward,
    { a: { b: scalar(-1) }, ...awkward },
    { z: scalar(1), '\ufeffx': scalar(2), '': scalar(3) },
    [
      null,
      undefined,
      NaN,
      -0,
      -Infinity,
      0.1,
      2n ** 70n,
      '\ud800',
      true,
      [],
      {},
      bare({ x: ones([2, 0]) }),
    ],
    new Map([
      [1, scalar(1)],
      ['1', scalar(2)],
      [NaN, new Layer(ones([300]), new Point(1, 2, 'ft'))],
    ]),
    scalar(5),
    {},
    'text',
  ];
  for (const format of ['safetensors', 'npz']) {
    for (const tree of trees) {
      const loaded = await load(await save(tree, { format }));
      assert.deepEqual(plain(loaded), plain(tree));
      assert.deepEqual(naiveLeaves(plain(loaded)), naiveLeaves(plain(tree)));
      const blank = mapTensors((leaf) => leaf.mul(0), tree);
      assert.deepEqual(plain(restore(blank, loaded)), plain(tree));
    }
  }
});

test('a tree of the greatest depth comes back', async () => {
  let tree = scalar(1);
  for (let depth = 0; depth < 1000; depth++) tree = [tree];
  nest.assertSameStructure(await load(await save(tree)), tree);
});

test('Variables and typed arrays are saved as they are at the call', async () => {
  const tree = { layers: [{ w: variable(scalar(1)) }], counts: Int32Array.of(2) };
  const saving = save(tree, { metadata: { epoch: '3' } });
  tree.layers[0].w.assign(scalar(9));
  tree.counts[0] = 9;
  const flat = await load(await saving, { flat: true });
  assert.deepEqual(plain(flat), { 'layers/0/w': 'float32 1', counts: 'int32 2' });
  assert.deepEqual(await loadMetadata(await saving), { epoch: '3' });
});

test('what cannot be saved is refused by path', async () => {
  const gone = ones([2]);
  gone.dispose();
  for (const leaf of [Math.sin, new Date(), gone, new Map([[{}, 1]]), new Point(1, 2, Symbol())]) {
    await assert.rejects(save({ model: [leaf] }), { name: 'ValueError', path: 'tree.model[0]' });
  }
  await assert.rejects(save({ x: ones([1]) }, { format: 'npy' }), /one tensor/);
  for (const options of [{ format: 'h5' }, 'model.npz', { metadata: { epoch: 3 } }]) {
    await assert.rejects(save({}, options), { name: 'ValueError' });
  }
});

test('a damaged record of the tree is refused', async () => {
  const cases = [
    [{ version: 2 }, /version 2/],
    [{ version: 1, nodes: [['array', 1e15]] }, /damaged/],
    [{ version: 1, nodes: Array.from({ length: 5000 }, () => ['array', 1]) }, /damaged/],
    [
      {
        version: 1,
        nodes: [
          ['object', ['a', 'a']],
          ['value', 1],
          ['value', 2],
        ],
      },
      /damaged/,
    ],
    [{ version: 1, nodes: [['tensor', 'w']] }, /needs the tensor "w"/],
    [{ version: 1, nodes: [['class', 0, 'Unknown']] }, /"Unknown": pass it to nest.register/],
  ];
  for (const [outline, message] of cases)
    await assert.rejects(load(outlined(outline)), { name: 'FormatError', message });
});

test('restore fills tensors, specs, statics and Variables through a renamer', () => {
  const w = variable(zeros([2]));
  const template = {
    conv: { w, tied: w, b: zeros([1]), s: spec([null]) },
    step: 0,
    activation: Math.tanh,
  };
  const stored = {
    'MyConv.w': tensor([1, 2]),
    'MyConv.b': tensor([3]),
    'MyConv.s': Float32Array.of(4, 5),
    step: 7,
    extra: ones([1]),
  };
  const renamer = new Renamer({ MyConv: 'conv', '.': '/' });
  const restored = restore(template, stored, { renamer });
  assert.deepEqual(plain(restored), {
    conv: { w, tied: w, b: 'float32 3', s: 'float32 4,5' },
    step: 7,
    activation: Math.tanh,
  });
  assert.deepEqual(w.value.toArray(), [1, 2]);
  assert.throws(() => restore(template, stored, { renamer, strict: true }), { unused: ['extra'] });
});

test('restore lists every fault, and assigns nothing', () => {
  const template = nest.map(() => variable(zeros([2])), { a: 0, b: 0, c: 0, d: 0, e: 0 });
  const stored = {
    a: ones([2]),
    c: ones([3]),
    d: ones([2], 'int32'),
    e: ones([2]),
    E: ones([2]),
    f: ones([2]),
  };
  const attempt = () => restore(template, stored, { renamer: (name) => name.toLowerCase() });
  assert.throws(attempt, RestoreError);
  assert.throws(attempt, {
    path: 'template.b',
    missing: ['b'],
    mismatched: ['c', 'd'],
    colliding: ['e'],
    unused: ['f'],
    message: /"c" is float32\[3\], but the template has float32\[2\]/,
  });
  assert.deepEqual(template.a.value.toArray(), [0, 0]);
});

test('restore assigns nothing if a tensor or a Variable was disposed', () => {
  const [kept, gone, goneValue] = [variable(scalar(1)), variable(scalar(1)), scalar(3)];
  gone.dispose();
  goneValue.dispose();
  assert.throws(() => restore([kept, gone], [scalar(2), scalar(3)]), { path: 'template[1]' });
  assert.throws(() => restore([kept, variable(0)], [scalar(2), goneValue]), { path: 'stored[1]' });
  assert.equal(kept.value.item(), 1);
});

test('restore neither mixes up equal names nor unties a Variable', () => {
  const stored = { a: { b: scalar(1) }, 'a/b': scalar(2) };
  assert.equal(restore({ 'a/b': scalar(0) }, stored)['a/b'].item(), 2);
  const [x, y] = [variable(scalar(1)), variable(scalar(2))];
  assert.throws(() => restore([x, x], [scalar(3), scalar(4)]), /differ, but fill one Variable/);
  restore([x, y], [y, x]);
  assert.deepEqual([x.value.item(), y.value.item()], [2, 1]);
});
