import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const numbers = (tree) => tj.nest.map((leaf) => (leaf.value ?? leaf).item(), tree);

test('a value that was read does not change', () => {
  const v = tj.variable([1, 2]);
  const before = v.value;
  v.assign([3, 4]);
  tj.jit(() => v.assign(v.value.mul(2)))();
  assert.deepEqual(
    [before.toArray(), v.value.toArray()],
    [
      [1, 2],
      [6, 8],
    ],
  );
});

test('assign keeps the dtype and the shape', () => {
  const v = tj.variable(tj.zeros([2]));
  const assign = (value) => v.assign(value);
  for (const set of [assign, tj.jit(assign, { dynamic: 'batch' })]) {
    set(tj.ones([2]));
    assert.throws(() => set(tj.ones([3])), tj.ShapeError);
    assert.throws(() => set(tj.ones([2], 'int32')), tj.DTypeError);
    assert.deepEqual(v.value.toArray(), [1, 1]);
  }
});

test('captured Variables stay live, in program order', () => {
  const [a, b] = [tj.variable(1), tj.variable(10)];
  const swapAndCount = tj.jit(() => {
    const old = a.value;
    a.assign(b.value);
    b.assign(old);
    a.assign(a.value.add(1));
    return [old, a.value];
  });
  assert.deepEqual(numbers([swapAndCount(), a, b]), [[1, 11], 11, 1]);
  b.assign(100);
  assert.deepEqual(numbers([swapAndCount(), a, b]), [[11, 101], 101, 11]);
  assert.equal(swapAndCount.stats().traces, 1);
});

test('one trace serves any Variables that are passed', () => {
  const bump = tj.jit((v) => (v.assign(v.value.add(1)), v));
  const all = [tj.variable(0), tj.variable(5)];
  for (const v of [...all, ...all]) assert.equal(bump(v), v);
  assert.deepEqual([numbers(all), bump.stats().traces], [[2, 7], 1]);
});

test('every aliasing of arguments and captures gives what the plain function gives', (t) => {
  t.mock.method(console, 'warn', () => {});
  const make = (wrap) => {
    const all = [1, 2, 3].map((value) => tj.variable(tj.scalar(value, 'int32')));
    const f = wrap((p, q) => {
      p.assign(p.value.add(q.value));
      all[0].assign(all[0].value.add(p.value).remainder(1009));
      q.assign(q.value.add(7));
      return p.value.sub(all[0].value);
    });
    return (pair) => numbers([f(all[pair % 3], all[Math.floor(pair / 3)]), all]);
  };
  for (let start = 0; start < 9; start++) {
    const [plain, jitted] = [make((f) => f), make(tj.jit)];
    for (let step = 0; step < 18; step++) {
      const pair = (start + 4 * step) % 9;
      assert.deepEqual(jitted(pair), plain(pair));
    }
  }
});

test('a failed call assigns nothing', () => {
  const v = tj.variable(1);
  const f = tj.jit(() => {
    v.assign(2);
    throw new Error('late');
  });
  assert.throws(f, /late/);
  assert.equal(v.value.item(), 1);
});

test('a Variable made in a trace lasts for that call', () => {
  let escaped;
  const f = tj.jit((x) => {
    escaped = tj.variable(1);
    escaped.assign(escaped.value.add(x));
    return escaped.value;
  });
  for (const value of [2, 5]) assert.equal(f(tj.scalar(value)).item(), value + 1);
  assert.throws(() => escaped.value, /make Variables outside/);
  assert.throws(() => tj.jit(() => ({ v: tj.variable(0) }))(), { path: 'result.v' });
});
