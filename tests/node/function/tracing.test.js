// What a function may do while it is traced.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.tensor([1, 2]);

test('a trace that throws leaves no entry', () => {
  const failure = new RangeError('mine');
  let fails = true;
  const f = tj.jit((t) => {
    const doubled = t.mul(2);
    if (fails) throw failure;
    return doubled;
  });
  assert.throws(
    () => f(x),
    (error) => error === failure,
  );
  assert.equal(f.stats().size, 0);
  fails = false;
  assert.deepEqual(f(x).toArray(), [2, 4]);
  assert.deepEqual(x.add(1).toArray(), [2, 3]);
});

test('a traced tensor has no value, during its trace or after', () => {
  const uses = [(t) => t.item(), (t) => t.data(), (t) => t.toArray(), (t) => t + 1, (t) => t > 0];
  for (const use of uses) {
    assert.throws(() => tj.jit(use)(tj.scalar(1)), { name: 'TraceError', message: /no value yet/ });
  }
  let leaked;
  tj.jit((t) => void (leaked = t.add(1)), { dynamic: 'batch' })(x);
  const later = [
    () => leaked.data(),
    () => leaked.add(1),
    () => leaked.shape[0],
    () => tj.zeros([leaked.dim(0)]),
    () => tj.jit((t) => t)(leaked),
    () => tj.jit((t) => t.add(leaked))(x),
    () => tj.jit(() => leaked)(),
    () => tj.variable(leaked),
  ];
  for (const use of later) assert.throws(use, { name: 'TraceError', message: /has ended/ });
  assert.throws(() => tj.jit(async (t) => t)(x), /promise/);
});

test('changing an argument’s container is an error, and the original is untouched', () => {
  const changes = [
    [(p) => (p.w = p.w.add(1)), 'args[0].w'],
    [(p) => p.list.push(1), 'args[0].list'],
    [(p) => delete p.w, 'args[0]'],
    [(p) => p.byName.set('a', 2), 'args[0].byName.get("a")'],
  ];
  for (const [change, path] of changes) {
    const params = { w: x, list: [], byName: new Map([['a', 1]]) };
    assert.throws(() => tj.jit(change)(params), { name: 'TraceError', path });
    assert.deepEqual([params.w, params.list, params.byName.get('a')], [x, [], 1]);
  }
});

test('constants stay readable in a trace, and the trace keeps them', () => {
  const weights = tj.tensor([3, 4]);
  const f = tj.jit((t) => [t.mul(weights).add(weights.sum().item()), weights]);
  f(x)[1].dispose();
  weights.dispose();
  tj.tensor([0, 0]);
  assert.deepEqual(
    f(x).map((t) => t.toArray()),
    [
      [10, 15],
      [3, 4],
    ],
  );
});

test('jitted calls are inlined, closures and recursion included', () => {
  const power = tj.jit((t, n) => (n === 0 ? tj.onesLike(t) : power(t, n - 1).mul(t)));
  const outer = tj.jit((t) => tj.jit((u) => u.add(t))(power(t, 3)));
  assert.deepEqual(outer(x).toArray(), [2, 10]);
  assert.deepEqual(outer(x.neg()).toArray(), [-2, -10]);
  assert.deepEqual([outer.stats().traces, power.stats().traces], [1, 0]);
});

test('this is not passed on, and getters may make calls of their own', () => {
  const model = {
    run: tj.jit(function () {
      return this;
    }),
  };
  assert.equal(model.run(), undefined);
  const f = tj.jit(({ a, b }) => a.add(b));
  const tree = {
    a: x,
    get b() {
      return f({ a: x, b: x });
    },
  };
  for (let call = 0; call < 2; call++) assert.deepEqual(f(tree).toArray(), [3, 6]);
});
