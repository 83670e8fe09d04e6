// When kernels are compiled, and what happens where they cannot be.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

// Runs `work` while the engine's compiler is watched, or replaced by one that refuses.
function countModules(work, { refuses = false } = {}) {
  tj.zeros([1]).data();
  const { Module } = WebAssembly;
  let count = 0;
  WebAssembly.Module = function (bytes) {
    if (refuses) throw new WebAssembly.CompileError('refused by the embedder');
    const module = new Module(bytes);
    count++;
    return module;
  };
  try {
    work();
  } finally {
    WebAssembly.Module = Module;
  }
  return count;
}

test('an engine that refuses to compile still gives the right results', () => {
  countModules(
    () => {
      const f = tj.jit((x) => x.matmul(x).add(1).sum(1));
      assert.deepEqual(f(tj.ones([20, 20])).toArray(), Array(20).fill(420));
    },
    { refuses: true },
  );
});

test('a module that is not valid is a fault, unless the engine validates nothing', (t) => {
  const f = tj.jit((x) => x.cosh().floor().add(x));
  const call = () => assert.deepEqual(f(tj.zeros([2])).toArray(), [1, 1]);
  const validate = t.mock.method(WebAssembly, 'validate', ({ length }) => length === 8);
  assert.throws(() => countModules(call, { refuses: true }), /module of a kernel is valid/);
  validate.mock.mockImplementation(() => false);
  countModules(call, { refuses: true });
});

test('a plan is one module, and equal kernels are not compiled again', () => {
  const x = tj.tensor([3, 1, 2]);
  const run = (scale) =>
    tj
      .jit((x) => tj.sort(x.mul(scale)).sub(x).abs())(x)
      .toArray();
  assert.equal(
    countModules(() => assert.deepEqual(run(2), [1, 3, 4])),
    1,
  );
  assert.equal(
    countModules(() => assert.deepEqual(run(3), [0, 5, 7])),
    0,
  );
});

test('compile: false makes no module', () => {
  const x = tj.tensor([1, 4]);
  const f = tj.jit((x) => x.sqrt().sub(x), { compile: false });
  assert.equal(
    countModules(() => assert.deepEqual(f(x).toArray(), [0, -2])),
    0,
  );
});

test('kernels in use stay right while hundreds of others come and go', () => {
  const kept = tj.jit((x) => x.mul(x).sum());
  const passing = tj.jit((x) => x.neg().sum(), { dynamic: 'never', maxTraces: 1 });
  const x = tj.tensor([1, 2, 3]);
  for (let size = 1; size <= 700; size++) {
    assert.equal(passing(tj.tensor(new Float32Array(size).fill(1))).item(), -size);
    assert.equal(kept(x).item(), 14);
  }
});
