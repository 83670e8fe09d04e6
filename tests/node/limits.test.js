// The limits of traces in docs/limits.md. Those of structures and files are tested with them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';

const x = tj.tensor([1, 2]);
const refuses = (call, message) => {
  assert.throws(call, { name: 'LimitError', message });
  assert.equal(x.sum().item(), 3);
};

test('shared subtrees count towards the arguments and results of a trace', () => {
  const doubled = (leaf) => Array.from({ length: 22 }).reduce((tree) => [tree, tree], leaf);
  refuses(() => tj.jit(() => x)(doubled(x)), /^args: .* 1000000 nodes/);
  refuses(() => tj.jit(doubled)(x), /^result: .* 1000000 nodes/);
});

test('an op with too many results is refused before it starts', () => {
  refuses(() => tj.jit(() => tj.zeros([2e6], 'bool').unstack())(), /1000000 operations/);
  refuses(() => tj.random.split(tj.random.key(1), 1e8), /1000000 operations/);
});

test('an endless loop is refused, even if it repeats one op', () => {
  const forever = (t) => {
    while (t.neg());
  };
  refuses(() => tj.jit(forever)(x), /250000 calls of ops .* tj.whileLoop/);
});

test('rank and bytes', () => {
  refuses(() => tj.ones(Array(17).fill(1)), /rank 17/);
  refuses(() => tj.ones([1e5, 1]).add(tj.ones([1e5])), /2 GiB/);
});

test('staged control flow nests 60 deep, which a saved function can hold', () => {
  const nested = (t, depth) => {
    const deeper = () => nested(t.add(1), depth - 1);
    return depth === 0 ? t : tj.cond(t.any(), deeper, () => t);
  };
  const loaded = tj.loadFunction(tj.jit(nested).concrete(x, 60).save());
  assert.deepEqual(loaded(x, 60).toArray(), [61, 62]);
  refuses(() => tj.jit(nested)(x, Infinity), /nest 60 deep/);
});

test('a size whose formula keeps growing is pinned', () => {
  const thin = (t) => {
    for (let turn = 0; turn < 14; turn++) t = tj.concat([t.get('::2'), t.get('1::3')]);
    return t;
  };
  const jitted = tj.jit(thin, { dynamic: 'batch' });
  for (const t of [100, 77].map((size) => tj.arange(size))) {
    assert.deepEqual(jitted(t).toArray(), thin(t).toArray());
  }
  const join = tj.jit((parts) => tj.concat(parts), { dynamic: 'batch' });
  for (const period of [3, 4]) {
    const rows = Array.from({ length: 600 }, (_, index) => Array(index % period).fill(index));
    assert.deepEqual(join(rows.map((row) => Int32Array.from(row))).toArray(), rows.flat());
  }
});
