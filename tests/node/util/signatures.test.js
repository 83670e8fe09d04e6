/* oxlint-disable no-unused-vars -- the parameters are what is being tested */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { jit, ValueError } from 'treejit';
import {
  argsIndexes,
  localKwargs,
  overrideArgsKwargs,
  positionalArgsNames,
  withSignature,
} from 'treejit/util';

function layer(a, b, c, d = 1, { e } = {}) {}

class Model {
  #state = 0;
  constructor(x, y) {}
  method(x, y) {
    return [this.#state, super.toString(), import.meta.url];
  }
  async *[Symbol.asyncIterator](x, y) {}
  #hidden(x, y) {}
  static hiddenOf(model) {
    return model.#hidden;
  }
}

test('names are read from every form of function', function () {
  const forms = [
    (x, y) => {},
    async (x, /* z, */ y = (1, `,)${')'}`), ...rest) => {},
    (x = /[),]/, y = (p, q) => ({ p, q }), { training = false } = {}) => new.target,
    function* named(x, y) {},
    { async(x, y) {} }.async,
    { 'odd name'(x, y) {} }['odd name'],
    jit((x, y) => x),
    Model,
    class extends Model {},
    Model.prototype.method,
    Model.prototype[Symbol.asyncIterator],
    Model.hiddenOf(new Model()),
  ];
  for (const form of forms) assert.deepEqual(positionalArgsNames(form), ['x', 'y'], String(form));
  assert.deepEqual(
    positionalArgsNames((größe) => 0),
    ['größe'],
  );
  assert.deepEqual(
    positionalArgsNames(({ only }) => 0),
    [],
  );
});

test('a declaration tells what the source cannot', () => {
  for (const fn of [Math.atan2.bind(null), layer.bind(null), ([x], y) => 0, ({ x }, y) => 0]) {
    assert.throws(() => positionalArgsNames(fn), /Cannot tell.*withSignature/);
    assert.equal(withSignature(fn, ['x', 'y']), fn);
    assert.deepEqual(positionalArgsNames(fn), ['x', 'y']);
  }
  const minified = withSignature((a, b) => 0, { positional: ['x'], keywords: ['training'] });
  assert.deepEqual(localKwargs({ a: 1, training: true }, minified), { training: true });
  for (const names of [['x', 'x'], [1], 'x', { names: ['x'] }, undefined]) {
    assert.throws(() => withSignature(() => 0, names), ValueError);
  }
});

test('argsIndexes', () => {
  assert.deepEqual(argsIndexes(layer, ['a', 'c', 'd']), [0, 2, 3]);
  assert.deepEqual(
    argsIndexes(([pair], y) => 0, new Set(['y'])),
    [1],
  );
  assert.throws(() => argsIndexes(layer, ['z']), /"z" is not a parameter of layer/);
  assert.throws(() => argsIndexes(layer, ['e']), /"e" is a keyword, with no position, of layer/);
  assert.throws(() => argsIndexes(layer, 'ab'), ValueError);
});

test('localKwargs', () => {
  const kwargs = { a: 1, e: 2, z: 3, 'b-c': 4 };
  assert.deepEqual(localKwargs(kwargs, layer), { a: 1, e: 2 });
  assert.deepEqual(
    localKwargs(kwargs, (x, { z: a, 'b-c': [e] }) => 0),
    { z: 3, 'b-c': 4 },
  );
  assert.deepEqual(
    localKwargs(kwargs, () => 0),
    {},
  );
  assert.equal(
    localKwargs(kwargs, (x, { a, ...others }) => 0),
    kwargs,
  );
  assert.throws(() => localKwargs(kwargs, ({ [layer.name]: a }) => 0), /computed key/);
});

test('overrideArgsKwargs', () => {
  const [args, kwargs] = [Object.freeze([1, 2]), Object.freeze({ e: 4 })];
  assert.deepEqual(overrideArgsKwargs(layer, args, kwargs, { d: 3, a: 10 }), [
    [10, 2],
    { e: 4, d: 3 },
  ]);
  assert.deepEqual(
    overrideArgsKwargs((a, ...rest) => 0, args, kwargs, { rest: 0, e: 5 }),
    [[1, 2], { e: 5, rest: 0 }],
  );
});
