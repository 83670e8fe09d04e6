import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nest, ValueError } from 'treejit';
import { dummyContext, EasyDict, ilog2, Renamer, toPadding, toTuple } from 'treejit/util';

const renamed = (rules, name, chain) => new Renamer(rules, chain).rename(name);

test('EasyDict is a shallow copy without a prototype', () => {
  const inner = {};
  const dictionary = new EasyDict({ b: inner }, new Map([['items', 2]]), [['__proto__', 3]]);
  assert.deepEqual(Object.keys(dictionary), ['b', 'items', '__proto__']);
  assert.equal(dictionary.b, inner);
  assert.equal(EasyDict().toString, undefined);
  assert.ok(nest.map(String, dictionary) instanceof EasyDict);
  assert.throws(() => EasyDict(['ab']), ValueError);
});

test('ilog2 is an exact ceiling', () => {
  const cases = [
    [1, 0],
    [5, 3],
    [8, 3],
    [8.01, 4],
    [0.3, -1],
    [0.5, -1],
    [2 ** 49 + 1, 50],
    [Number.MIN_VALUE, -1074],
    [Number.MAX_VALUE, 1024],
    [1n, 0],
    [2n ** 80n, 80],
    [2n ** 80n + 1n, 81],
  ];
  for (const [x, expected] of cases) assert.equal(ilog2(x), expected);
  for (const x of [0, -1, 0n, NaN, Infinity, '8']) assert.throws(() => ilog2(x), ValueError);
});

test('toTuple', () => {
  assert.deepEqual(toTuple(3, 2), [3, 3]);
  assert.deepEqual(toTuple(new Set([1, 2]), 3), [1, 2]);
  assert.ok(Object.isFrozen(toTuple([1], 1)));
  assert.throws(() => toTuple(3), ValueError);
  assert.throws(() => toTuple(null, 2), ValueError);
});

test('toPadding', () => {
  assert.equal(toPadding('Same', 2), 'SAME');
  assert.equal(toPadding('valid', 2), 'VALID');
  assert.deepEqual(toPadding(1, 2), [
    [1, 1],
    [1, 1],
  ]);
  assert.deepEqual(toPadding([1, 2], 2), [
    [1, 2],
    [1, 2],
  ]);
  assert.deepEqual(
    toPadding(
      [
        [1, 2],
        [3, 4],
      ],
      2,
    ),
    [
      [1, 2],
      [3, 4],
    ],
  );
  for (const padding of ['full', 1.5, [1, 2, 3], [[1, 2]], [1, [2, 3]], null]) {
    assert.throws(() => toPadding(padding, 2), ValueError);
  }
});

test('dummyContext does nothing', () => {
  assert.equal(dummyContext().value, null);
  assert.equal(dummyContext()[Symbol.dispose](), undefined);
});

test('a mapping renames literally, in one pass, and its earliest key wins', () => {
  assert.equal(renamed({ aa: 'x', bb: 'y' }, 'baaab'), 'bxab');
  assert.equal(renamed({ a: '1', ab: '2' }, 'ab'), '1b');
  assert.equal(renamed({ a: 'b', b: 'a' }, 'ab'), 'ba');
  assert.equal(renamed(new Map([['(My).', '$&']]), '(My).w Myxw'), '$&w Myxw');
  assert.equal(renamed({}, 'same'), 'same');
});

test('patterns replace every match, in turn', () => {
  assert.equal(
    renamed(
      [
        ['a{2}', 'x'],
        [/xa/, 'y'],
      ],
      'baaab',
    ),
    'byb',
  );
  assert.equal(renamed([[/L(\d)/iy, 'layers/$1']], 'x.l0.L1'), 'x.layers/0.layers/1');
});

test('a chain is applied afterwards, and bad rules are refused', () => {
  assert.equal(
    renamed((name) => name + 'a', 'a', new Renamer({ aa: 'b' })),
    'b',
  );
  for (const rules of [null, 'a', { a: 1 }, { '': 'x' }, [['(', 'x']], ['a', 'b'], () => {}]) {
    assert.throws(() => renamed(rules, 'a'), ValueError);
  }
});
