// An eager transform that repeats an earlier one reuses the core's answers. Each test repeats calls,
// and then departs from them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import { crossingsOf } from '../../support/count-crossings.js';

const x = tj.tensor([1, 2, 3]);
const slope = (f, at = x) => tj.grad((v) => f(v).sum())(at);
const slopes = (f, at) => slope(f, at).toArray();

test('a repeated transform only runs its code', () => {
  const weight = tj.variable([2, 2, 2]);
  const calls = {
    grad: () => slope((v) => v.tanh().mul(weight)),
    hessian: () => tj.hessian((v) => v.pow(3).sum())(x),
    vmap: () => tj.vmap((v) => v.exp())(x),
    vjp: () => tj.vjp((v) => v.sin(), x),
  };
  for (const [name, call] of Object.entries(calls)) {
    assert.ok(crossingsOf(call).recordOp > 0, name);
    assert.deepEqual(crossingsOf(call), { runSlot: 1 }, name);
  }
});

test('a repeat reads new values, closures and statics', () => {
  const count = tj.variable(0);
  for (const [turn, factor] of [2, 2, 0.5, 2, 0, -0, 0, NaN, NaN, 0.5].entries()) {
    const [held, unused] = [tj.full([3], turn + 1), tj.zeros([turn])];
    const loss = (v) => {
      count.assign(count.value.add(1));
      return [v.mul(held).mul(factor).sum(), { turn, size: unused.dim(0) }];
    };
    const [grads, aux] = tj.grad(loss, { hasAux: true })(x);
    assert.deepEqual(grads.toArray(), Array(3).fill((turn + 1) * factor));
    assert.deepEqual([aux.turn, Number(aux.size), count.value.item()], [turn, turn, turn + 1]);
  }
});

test('a repeat tells apart ops, shapes, shared captures and default dtypes', () => {
  const [two, three] = [tj.full([3], 2), tj.full([3], 3)];
  const whole = tj.tensor([1, 2], { dtype: 'int32' });
  for (let turn = 0; turn < 3; turn++) {
    assert.deepEqual(
      slopes((v) => v.mul(two).mul(two)),
      [4, 4, 4],
    );
    assert.deepEqual(
      slopes((v) => v.mul(two).mul(three)),
      [6, 6, 6],
    );
    assert.deepEqual(
      slopes((v) => v.mul(two).div(two)),
      [1, 1, 1],
    );
    assert.deepEqual(
      slopes((v) => v.square()),
      [2, 4, 6],
    );
    assert.deepEqual(
      slopes((v) => v.square(), tj.tensor([[5]])),
      [[10]],
    );
    for (const dtype of ['float64', 'float32']) {
      tj.setDefaultDtype(dtype);
      assert.equal(tj.vmap((v) => v.mul(0.5))(whole).dtype, dtype);
    }
  }
});

test('control flow, effects and saved functions follow a repeated start', (context) => {
  const log = context.mock.method(console, 'log', () => {});
  const saved = tj.loadFunction(
    tj
      .jit((v) => v.mul(5))
      .concrete(x)
      .save(),
  );
  const batches = tj.data.fromIterable([[1], [1, 1]], tj.spec([null]));
  const endings = [
    [1, (v) => v],
    [5, saved],
    [
      3,
      (v) =>
        tj.cond(
          v.sum().greater(0),
          () => v.mul(3),
          () => v,
        ),
    ],
    [4, (v) => tj.scan((carry) => [carry.mul(2), null], v, v.get(':2'))[0]],
    [1, (v) => (tj.builtins.print(v), v)],
    [1, (v) => (tj.forLoop(batches, (sum, batch) => sum.add(batch.sum()), tj.scalar(0)), v)],
  ];
  for (let turn = 0; turn < 3; turn++) {
    for (const [factor, ending] of endings) {
      assert.deepEqual(
        slopes((v) => ending(v.square())),
        [2 * factor, 4 * factor, 6 * factor],
      );
    }
  }
  assert.equal(log.mock.callCount(), 3);
});

test('an op that fails does so every time, and what follows it is right', () => {
  const misfit = tj.ones([2], 'int32');
  for (const fails of [false, true, true, false, true]) {
    const f = (v) => {
      const square = v.square();
      if (fails) assert.throws(() => square.add(misfit), tj.ShapeError);
      return square.mul(3);
    };
    assert.deepEqual(slopes(f), [6, 12, 18]);
  }
});

test('a repeat outlasts the eviction of its code, and of the answers', () => {
  const check = () =>
    assert.deepEqual(
      slopes((v) => v.square()),
      [2, 4, 6],
    );
  check();
  for (let factor = 1; factor < 300; factor++) slope((v) => v.mul(factor));
  check();
  const long = (v) => Array.from({ length: 8000 }).reduce((y) => y.neg(), v);
  for (let turn = 0; turn < 2; turn++) assert.deepEqual(tj.vmap(long)(x).toArray(), [1, 2, 3]);
  check();
});
