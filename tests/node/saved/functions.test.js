import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { makeModel, modelInput, modelSpecs } from '../../fixtures/saved-function.js';
import { assertMatches, expectedResults, randomProgram } from '../../support/random-program.js';

const plain = (tree) => tj.nest.map((leaf) => leaf?.toArray?.() ?? leaf, tree);
const save = (body, ...args) =>
  tj
    .jit(body)
    .concrete(...args)
    .save();
const reloaded = (body, ...args) => tj.loadFunction(save(body, ...args));

test('a loaded function gives the same results at every size, with a state of its own', () => {
  const model = makeModel();
  model(modelInput(2), 'train');
  const loaded = tj.loadFunction(model.concrete(...modelSpecs).save());
  assert.equal(loaded.name, 'model');
  assert.equal(String(loaded.signature[0].x), 'float32[batch, 3]');
  assert.equal(String(loaded.outputSpecs.hidden), 'float32[batch, 2]');
  for (const rows of [4, 1, 0, 33]) {
    assert.deepEqual(
      plain(loaded(modelInput(rows), 'train')),
      plain(model(modelInput(rows), 'train')),
    );
  }
  const { x, gain } = modelInput(3);
  assert.equal(loaded({ gain, x }, 'train').calls.item(), 16);
  assert.equal(tj.loadFunction(loaded.save())({ x, gain }, 'train').calls.item(), 17);
  assert.equal(model({ x, gain }, 'train').calls.item(), 16);
});

test('arguments that do not fit are refused by path', () => {
  const loaded = tj.loadFunction(
    makeModel()
      .concrete(...modelSpecs)
      .save(),
  );
  assert.throws(() => loaded(modelInput(2), 'test'), { path: 'args[1]' });
  assert.throws(() => loaded({ ...modelInput(2), x: tj.ones([2, 4]) }, 'train'), {
    path: 'args[0].x',
  });
});

test('guards are kept', () => {
  const mean = tj.jit((x) => x.sum().div(x.shape[0]), { dynamic: 'batch' });
  const loaded = tj.loadFunction(mean.concrete(tj.ones([4])).save());
  assert.equal(loaded(tj.full([4], 3)).item(), 3);
  assert.throws(() => loaded(tj.ones([5])), { name: 'ShapeError', message: /5 == 4|4 == 5/ });
});

test('it composes with jit, grad and vmap, and keeps stopGradient', () => {
  const loaded = reloaded((x) => x.mul(tj.stopGradient(x)).sum(), tj.spec([null]));
  const x = tj.tensor([1, 2, 3]);
  assert.deepEqual(tj.grad(loaded)(x).toArray(), [1, 2, 3]);
  assert.deepEqual(
    tj
      .vmap(loaded)(tj.stack([x, x.add(1)]))
      .toArray(),
    [14, 29],
  );
  const doubled = tj.jit((y) => loaded(tj.concat([y, y])), { dynamic: 'batch' });
  assert.deepEqual([doubled(x).item(), doubled(tj.ones([7])).item()], [28, 14]);
  assert.equal(doubled.stats().traces, 1);
});

test('statics, Maps, classes and every kind of capture survive', () => {
  class Pair {
    constructor(left, right) {
      Object.assign(this, { left, right });
    }
  }
  tj.nest.register(Pair, {
    flatten: (pair) => [[pair.left, pair.right], { unit: 'µm' }],
    unflatten: (_, [left, right]) => new Pair(left, right),
  });
  const captures = ['bool', 'int64', 'uint8', 'complex128', 'float16'].map((dtype) =>
    tj.tensor([1, 0, 1]).astype(dtype),
  );
  const body = (pair, scale) =>
    new Map([
      [1n, new Pair(pair.left.mul(scale), [NaN, -0, undefined, null, 'a\nb', ''])],
      ['captures', captures],
    ]);
  const args = [new Pair(tj.tensor([2]), true), 0.5];
  const loaded = tj.tidy(() => reloaded(body, ...args));
  assert.deepEqual(plain(loaded(...args)), plain(body(...args)));
});

test('what cannot be saved is refused by path', () => {
  const x = tj.ones([2]);
  const state = tj.variable(x);
  assert.throws(() => save((y, { act }) => act(y), x, { act: tj.tanh }), { path: 'args[1].act' });
  assert.throws(() => save((y) => y, x, tj.opaque(new Date())), { path: 'args[1]' });
  assert.throws(() => save((y) => ({ y, tag: Symbol('tag') }), x), { path: 'result.tag' });
  assert.throws(() => save((y) => [y.dim(0)], x), { path: 'result[0]' });
  assert.throws(() => save((y, v) => v.assign(y), x, state), { path: 'args[1]' });
  assert.throws(() => save((v, w) => v.value.add(w.value), state, state), { path: 'args[1]' });
  assert.throws(() => save((y) => tj.builtins.print(y), x), /prints or reads an iterator/);
  assert.deepEqual(reloaded((v) => v.value.add(1), state)(state).toArray(), [2, 2]);
});

test('any changed, missing or extra byte is refused', () => {
  const bytes = makeModel()
    .concrete(...modelSpecs)
    .save();
  for (let at = 0; at < bytes.length; at += 3) {
    assert.throws(
      () => tj.loadFunction(bytes.with(at, bytes[at] ^ (1 << (at % 8)))),
      tj.FormatError,
    );
    assert.throws(() => tj.loadFunction(bytes.subarray(0, at)), tj.FormatError);
  }
  assert.throws(() => tj.loadFunction(Uint8Array.of(...bytes, 10)), /cut short, or copied as text/);
  assert.throws(() => tj.loadFunction(bytes.with(45, '2'.charCodeAt(0))), /version 1/);
  assert.throws(() => tj.loadFunction('model.function'), tj.ValueError);
});

test('random programs agree with the oracle once loaded, or name a guard', () => {
  let [agreed, refused] = [0, 0];
  for (let seed = 0; seed < 40; seed++) {
    const program = randomProgram(seed);
    const tensorsOf = (inputs) => inputs.map((input) => tj.tensor(...input));
    const jitted = tj.jit((tensors) => program.run(tj, tensors));
    jitted(tensorsOf(program.inputsAt({ n: 13, m: 16 })));
    const loaded = tj.loadFunction(
      jitted.concrete(tensorsOf(program.inputsAt({ n: 8, m: 7 }))).save(),
    );
    for (const sizes of [{ n: 8, m: 7 }, { n: 17, m: 4 }, program.randomSizes()]) {
      const inputs = program.inputsAt(sizes);
      let results;
      try {
        results = loaded(tensorsOf(inputs));
      } catch (error) {
        assert.match(error.message, /was saved for other sizes/, program.text);
        refused++;
        continue;
      }
      expectedResults(program, inputs).forEach((expected, index) => {
        const { shape, dtype } = results[index];
        assertMatches({ shape, dtype, data: results[index].data() }, expected, program.text);
      });
      agreed++;
    }
  }
  assert.ok(agreed > 4 * refused, `${agreed} agreed and ${refused} were refused`);
});
