// The host's side of derivatives: structures, options, Variables and composition.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const values = (tree) =>
  tj.nest.map((leaf) => (leaf instanceof tj.Tensor ? leaf.toArray() : leaf), tree);
const params = { w: tj.tensor([1, 2]), bias: [tj.scalar(3)], name: 'line', unused: tj.ones([1]) };
const x = tj.tensor([4, 5]);
const loss = ({ w, bias }, input) => w.mul(input).sum().mul(bias[0]);
const expected = { w: [12, 15], bias: [14], name: 'line', unused: [0] };

test('grad composes with jit in any order, and keeps the structure', () => {
  const { grad, jit } = tj;
  for (const f of [grad(loss), jit(grad(loss)), grad(jit(loss)), jit(grad(jit(loss)))]) {
    for (let call = 0; call < 2; call++) assert.deepEqual(values(f(params, x)), expected);
    assert.deepEqual(Object.keys(f(params, x)), Object.keys(params));
  }
});

test('argnums, hasAux and valueAndGrad', () => {
  const withAux = (...args) => [loss(...args), { total: args[1].sum(), label: 'a' }];
  const aux = { total: 9, label: 'a' };
  assert.deepEqual(values(tj.grad(loss, { argnums: [1, 0] })(params, x)), [[3, 6], expected]);
  assert.deepEqual(values(tj.valueAndGrad(loss, { argnums: 1 })(params, x)), [42, [3, 6]]);
  assert.deepEqual(values(tj.grad(withAux, { hasAux: true })(params, x)), [expected, aux]);
  assert.deepEqual(values(tj.valueAndGrad(withAux, { hasAux: true })(params, x)), [
    [42, aux],
    expected,
  ]);
});

test('an eager transform sees its closure as it is now', () => {
  let [scale, offset] = [2, tj.tensor([1, 1])];
  const f = tj.grad((t) => t.mul(t.add(offset)).sum().mul(scale));
  assert.deepEqual(f(x).toArray(), [18, 22]);
  offset = tj.tensor([0, 2]);
  assert.deepEqual(f(x).toArray(), [16, 24]);
  scale = 1;
  assert.deepEqual(f(x).toArray(), [8, 12]);
  assert.deepEqual(
    tj
      .grad((t) => t.mul(x).sum())(x)
      .toArray(),
    [4, 5],
  );
});

test('nested derivatives keep their perturbations apart', () => {
  const two = tj.scalar(2);
  assert.equal(
    tj
      .grad(tj.grad(tj.grad((t) => t.pow(4))))(two)
      .item(),
    48,
  );
  assert.equal(
    tj
      .grad((a) => a.mul(tj.grad((b) => a.add(b))(a)))(two)
      .item(),
    1,
  );
  assert.equal(
    tj
      .grad((a) => a.mul(tj.stopGradient({ a }).a))(two)
      .item(),
    2,
  );
});

test('one trace of a gradient serves every batch size', () => {
  const f = tj.jit(
    tj.grad((w, rows) => rows.matmul(w).sum()),
    { dynamic: 'batch' },
  );
  for (const n of [3, 1, 0, 8]) assert.deepEqual(f(x, tj.ones([n, 2])).toArray(), [n, n]);
  assert.equal(f.stats().traces, 1);
});

test('jvp and vjp pair keys by name', () => {
  const f = ({ a, b }) => ({ sum: a.add(b), product: a.mul(b) });
  const point = { a: tj.scalar(2), b: tj.scalar(5) };
  const forward = (p) => tj.jvp(f, [p], [{ b: tj.scalar(1), a: 10 }]);
  const backward = (p) => tj.vjp(f, p)[1]({ product: tj.scalar(1), sum: 10 });
  for (const wrap of [(g) => g, tj.jit]) {
    assert.deepEqual(values(wrap(forward)(point)), [
      { sum: 7, product: 10 },
      { sum: 11, product: 52 },
    ]);
    assert.deepEqual(values(wrap(backward)(point)), [{ a: 15, b: 12 }]);
  }
  assert.throws(() => tj.jvp(f, [point], [{ a: x, b: 1 }]), {
    name: 'ShapeError',
    path: 'tangents[0].a',
  });
  assert.throws(() => tj.vjp(f, point)[1]({ sum: 1 }), { path: 'cotangent.product' });
});

test('nothing flows through integer results', () => {
  const [, pullback] = tj.vjp((t) => [t.mul(tj.arange(2)), t.argmax()], x);
  assert.deepEqual(values(pullback([x, null])), [[0, 5]]);
});

test('an eager pullback remembers the state of its forward pass, which runs once', () => {
  const [scale, count] = [tj.variable(3), tj.variable(0)];
  let factor = x;
  const [value, pullback] = tj.vjp((t) => {
    count.assign(count.value.add(1));
    return t.mul(tj.stopGradient(t)).mul(factor).mul(scale.value);
  }, x);
  scale.assign(100);
  factor = null;
  assert.deepEqual(value.toArray(), [192, 375]);
  assert.deepEqual(values(pullback(tj.ones([2]))), [[48, 75]]);
  assert.deepEqual(values(tj.jit(tj.vmap(pullback))(tj.eye(2))), [
    [
      [48, 0],
      [0, 75],
    ],
  ]);
  assert.equal(count.value.item(), 1);
});

test('jacobian and hessian give a block for each pair', () => {
  const point = { u: x, s: tj.scalar(2) };
  assert.deepEqual(values(tj.jacobian(({ u, s }) => [u.mul(s)])(point)), [
    {
      u: [
        [2, 0],
        [0, 2],
      ],
      s: [4, 5],
    },
  ]);
  const hessian = tj.hessian(({ u, s }) => u.mul(u).sum().mul(s));
  for (const f of [hessian, tj.jit(hessian)]) {
    assert.deepEqual(values(f(point)), {
      u: {
        u: [
          [4, 0],
          [0, 4],
        ],
        s: [8, 10],
      },
      s: { u: [8, 10], s: 0 },
    });
  }
  assert.deepEqual(
    tj
      .hessian((u) => u.pow(2))(tj.ones([1]))
      .toArray(),
    [[[2]]],
  );
});

test('wrt reaches captured Variables, through jitted calls', () => {
  const model = { w: tj.variable(3), calls: tj.variable(0) };
  const predict = tj.jit((t) => t.mul(model.w.value));
  const error = (t) => (model.calls.assign(model.calls.value.add(1)), predict(t).pow(2).sum());
  const step = (t) => {
    const { w } = tj.grad(error, { wrt: { w: model.w } })(t);
    model.w.assign(model.w.value.sub(w.mul(0.25)));
  };
  const jitted = tj.jit(step);
  for (const run of [step, jitted, jitted]) run(tj.ones([1]));
  assert.deepEqual([model.w.value.item(), model.calls.value.item()], [0.375, 3]);
  assert.equal(tj.hessian(error, { wrt: model.w })(x).item(), 82);
  assert.deepEqual(
    values(tj.grad(([a, b]) => a.value.mul(b.value))([model.w, model.w])),
    [0.75, 0.75],
  );
});

test('what cannot be differentiated is refused by path', () => {
  const sum = tj.grad((p) => p.w.sum());
  assert.throws(() => sum({ w: x, rate: 0.5 }), { path: 'args[0].rate', message: /tj\.scalar/ });
  assert.throws(() => sum({ w: tj.arange(2) }), { name: 'DTypeError', path: 'args[0].w' });
  assert.throws(() => sum(), { path: 'args[0]' });
  assert.throws(() => tj.grad((t) => t)(x), { name: 'ShapeError', message: /sum or mean/ });
  assert.throws(() => tj.grad((t) => [t.sum(), 1])(x), /hasAux/);
  assert.throws(() => tj.grad(() => x.sum(), { wrt: [x] })(), { path: 'wrt[0]' });
  assert.throws(() => tj.grad(loss, { argnum: 1 }), /no option argnum/);
  assert.deepEqual(sum({ w: Float32Array.of(1) }).w.toArray(), [1]);
});
