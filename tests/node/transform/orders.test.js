import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const doubles = (values) => tj.tensor(values, { dtype: 'float64' });

test('a Jacobian with many outputs or many inputs stays small, at any size', () => {
  const residuals = (line, x) => x.mul(line.get(0)).add(line.get(1));
  const tall = tj.jit(tj.jacobian(residuals), { dynamic: 'batch' });
  const wide = tj.jit(
    tj.jacobian((x) => tj.stack([x.sum(), x.square().sum()])),
    { dynamic: 'batch' },
  );
  for (const size of [100_000, 3, 0]) {
    const x = tj.arange(0, size, 1, 'float64');
    const ones = tj.onesLike(x);
    assert.deepEqual(tall(doubles([2, 5]), x).data(), tj.stack([x, ones], 1).data());
    assert.deepEqual(wide(x).data(), tj.stack([ones, x.mul(2)]).data());
  }
});

test('complex Jacobians hold both parts', () => {
  const z = tj.complex(doubles(1), doubles(2));
  assert.deepEqual(tj.jacobian(tj.square)(z).item(), { re: 2, im: 4 });
  assert.deepEqual(
    tj
      .jacobian((t) => z.mul(t))(doubles(3))
      .item(),
    { re: 1, im: 2 },
  );
  assert.deepEqual(
    tj
      .jacobian((w) => w.mul(w.conj()).real())(z)
      .item(),
    { re: 2, im: -4 },
  );
});

test('derivatives of high order are right, at zeros and ties too', () => {
  const derivative = (body, order) => (order === 0 ? body : tj.grad(derivative(body, order - 1)));
  const cases = [
    [(x) => tj.stack([x, x, x, x.add(2)]).prod(), 0, 3, 12],
    [(x) => x.pow(7), 1, 4, 840],
    [tj.nn.softplus, 0, 4, -1 / 8],
    [tj.lgamma, 1, 4, Math.PI ** 4 / 15],
    [(x) => x.reshape([1, 1]).cholesky().inv().sum(), 1, 3, -15 / 8],
  ];
  for (const [body, at, order, expected] of cases) {
    const found = derivative(body, order)(doubles(at)).item();
    assert.ok(Math.abs(found - expected) < 1e-12 * Math.abs(expected), `${body} gives ${found}`);
  }
});
