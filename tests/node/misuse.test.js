// Whatever is passed wherever, the error is treejit's own and the library goes on working.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.tensor([1, 2]);
const disposed = tj.ones([2]);
disposed.dispose();

test('every function refuses odd arguments with a TreejitError', () => {
  const odd = [undefined, null, -1, NaN, 3n, 'a', Symbol('s'), [null], [Symbol('s')], new Date(0)];
  odd.push(Object.create(null), disposed);
  const functions = [tj, tj.nn, tj.random, tj.nest]
    .flatMap((space) => Object.entries(space))
    .filter(([name, value]) => typeof value === 'function' && /^(?!webgpu)[a-z]/.test(name));
  functions.push(
    ['dim', (_, axis) => x.dim(axis)],
    ['Dim.floorDivide', (_, size) => x.dim(0).floorDivide(size)],
    ['jit options', (_, dynamic) => tj.jit(tj.exp, { dynamic })],
    ['tensor options', (_, shape) => tj.tensor([1], { shape })],
  );
  let refusals = 0;
  for (const [name, call] of functions) {
    for (const args of odd.flatMap((value) => [[value], [x, value]])) {
      try {
        call(...args);
      } catch (error) {
        refusals++;
        const isOwn = error instanceof tj.TreejitError && !(error instanceof tj.InternalError);
        assert.ok(isOwn && !error.message.includes('[object'), `${name}: ${error.stack}`);
      }
    }
  }
  assert.ok(refusals > 1000);
  assert.deepEqual(x.add(1).toArray(), [2, 3]);
});

test('an async callback is refused, and leaves no unhandled rejection', async () => {
  const late = async (t) => (await Promise.resolve([t]))[0].sum();
  const staged = (body) => () => tj.jit(body)(x);
  const calls = [
    ...[tj.jit, tj.grad, tj.vmap, tj.jacobian].map((transform) => () => transform(late)(x)),
    () => tj.vjp(late, x),
    () => tj.tidy(() => late(x.add(1))),
    staged((t) => tj.scan(late, t, t)),
    staged((t) => tj.forLoop(t, late, t)),
    staged((t) => tj.whileLoop(late, tj.exp, t)),
    staged((t) => tj.cond(t.any(), late.bind(null, t), () => t)),
    staged((t) => tj.cond(t.any(), () => t, late.bind(null, t))),
  ];
  for (const call of calls) assert.throws(call, /promise/);
  await new Promise((resolve) => setTimeout(resolve));
});

test("a getter's exception passes through, on a first call and on a warm one", () => {
  const failure = new Error('mine');
  const broken = {
    get w() {
      throw failure;
    },
  };
  const f = tj.jit(({ w }) => w.sum());
  for (const call of [f, f, tj.grad(f), tj.nest.leaves, tj.specOf]) {
    assert.throws(
      () => call(broken),
      (error) => error === failure,
    );
    assert.equal(f({ w: x }).item(), 3);
  }
});

test('use after dispose has a path only if there is one', () => {
  const message = /was disposed/;
  assert.throws(() => tj.jit(() => x)({ w: [disposed] }), { message, path: 'args[0].w[0]' });
  assert.throws(() => disposed.add(1), { message, path: '' });
  const weight = tj.variable(1);
  const read = tj.jit(() => weight.value.add(1));
  read();
  weight.dispose();
  assert.throws(read, { message: /^A Variable .* was disposed/, path: '' });
});

test('callbacks may call the library, even the function that is running', () => {
  const f = tj.jit(({ w }) => {
    f.clear();
    return w.mul(x.sum().item() + f.stats().size);
  });
  const reentrant = {
    get w() {
      return f({ w: x });
    },
  };
  for (let call = 0; call < 3; call++) assert.deepEqual(f(reentrant).toArray(), [9, 18]);
  assert.deepEqual(
    tj.nest.map((w) => f({ w }).sum().item(), [x, x.neg()]),
    [9, -9],
  );
});
