import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import * as tj from 'treejit';
import { save } from 'treejit/io';
import { simulate } from '../../examples/amplitude/events.js';
import { terms } from '../../examples/amplitude/likelihood.js';
import { trueParameters } from '../../examples/amplitude/model.js';
import { buildTargets } from '../../tools/build/cmake.js';
import { root } from '../../tools/lib/paths.js';
import { capture } from '../../tools/lib/process.js';
import { saved, treejit } from '../fixtures/command.js';
import { makeModel, modelInput } from '../fixtures/saved-function.js';
import { assertClose, program, runNatively } from './run.js';

let tree;
before(async () => (tree = await buildTargets('sanitized', ['treejit-run'])));

const random = (seed, shape) => tj.random.normal(tj.random.key(seed), shape);
const bias = random(0, [5]);
const classify = tj.jit(function classify({ w }, x, label) {
  const scores = tj.nn.softmax(tj.nn.gelu(x.matmul(w).add(bias)));
  return { scores, best: new Map([[label, scores.argmax(1)]]), tensor: { 0: scores.sum() }, label };
});
const argsFor = (rows) => [{ w: random(1, [7, 5]) }, random(rows, [rows, 7]), 'größe'];
const classifier = classify.concrete({ w: tj.spec([7, 5]) }, tj.spec([null, 7]), 'größe').save();
const fixture = readFileSync(join(root, 'tests/fixtures/version-1.function'));

describe('treejit-run', () => {
  for (const [device, said] of [
    ['cpu', /ran on the CPU/],
    ['webgpu', /ran on WebGPU/],
  ]) {
    test(`gives Node's results on ${device} at two batch sizes`, async () => {
      for (const rows of [3, 130]) {
        const run = await runNatively(classifier, argsFor(rows), { flags: ['--device', device] });
        assertClose(run, classify(...argsFor(rows)), 1e-5);
        assert.match(run.stderr, said);
      }
    });
  }

  test('says why it chose a device', async () => {
    const { stderr } = await runNatively(classifier, argsFor(2));
    assert.match(stderr, /on the CPU.*software one|on WebGPU.*hardware adapter/);
    const x = tj.tensor([0.1, 7], { dtype: 'float64' });
    const wide = tj
      .jit((y) => y.exp())
      .concrete(x)
      .save();
    const run = await runNatively(wide, [x]);
    assertClose(run, x.exp(), 1e-15);
    assert.match(run.stderr, /on the CPU.*float64/);
    const refused = await runNatively(wide, [x], { flags: ['--device=webgpu'] });
    assert.match(refused.stderr, /float64.*WebGPU does not have/);
    assert.equal(refused.status, 1);
  });

  test('runs a version 1 file with a loop, a branch and a Variable, from npy to npz', async () => {
    const { x, gain } = modelInput(5);
    const inputs = [
      saved('x.npy', await save(x, { format: 'npy' })),
      saved('rest.npz', await save({ gain }, { format: 'npz' })),
    ];
    const run = await runNatively(fixture, null, { inputs, output: 'out.npz' });
    assertClose(run, makeModel()({ x, gain }, 'train'), 1e-6);
  });

  test('refuses damaged functions and wrong inputs clearly', async () => {
    const refusals = [
      [classifier.with(300, classifier[300] ^ 1), argsFor(2), /saved\.function: .* is damaged/],
      [classifier.subarray(0, 300), argsFor(2), /cut short/],
      [await save(bias), argsFor(2), /not a saved function/],
      [classifier, argsFor(2).slice(0, 1), /args\[1\]: it needs a tensor named "1".*has "0\/w"/],
      [classifier, argsFor(2).with(1, bias), /args\[1\]: expected float32\[\?, 7\]/],
    ];
    for (const [bytes, args, message] of refusals) {
      const { status, stderr } = await runNatively(bytes, args);
      assert.match(stderr, message);
      assert.equal(status, 1);
    }
    const path = saved('kept.function', classifier);
    const { status, stderr } = spawnSync(program, [path, '--output', path], { encoding: 'utf8' });
    assert.match(stderr, /would replace/);
    assert.equal(status, 2);
  });
});

describe('treejit-run --shard on two ranks', () => {
  // MPICH itself reads past a buffer as it starts, and keeps what it allocates until exit.
  const known = saved('mpich.supp', 'interceptor_via_fun:MPIDI_UCX_comm_addr_exchange\n');
  const ASAN_OPTIONS = `detect_leaks=0:suppressions=${known}`;
  const onTwoRanks = (bytes, args, flags, options) =>
    runNatively(bytes, args, {
      ...options,
      flags: ['--device=cpu', ...flags],
      launcher: ['mpiexec', '-launcher', 'fork', '-hosts', '127.0.0.1', '-n', '2'],
      // Shared memory only.
      env: { UCX_TLS: 'sm,self', FI_PROVIDER: 'shm', ASAN_OPTIONS },
    });

  test("gives the amplitude fit's value and gradient from uneven shards", async () => {
    const [events] = simulate({ count: 1001, batchSize: 1001, seed: 3 });
    const args = [trueParameters(), events];
    const slopes = tj.jit(tj.valueAndGrad(terms.data));
    const bytes = slopes.concrete(args[0], tj.specOf(events, { batch: true })).save();
    const run = await onTwoRanks(bytes, args, ['--shard', '--sum']);
    assertClose(run, slopes(...args), 1e-9);
    assert.match(run.stderr, /rank 1 of 2/);
  });

  test('concatenates rows in order, also from npz and with an empty shard', async () => {
    const input = saved('five.npz', await save(argsFor(5), { format: 'npz' }));
    const flags = ['--shard=1', '--sum'];
    assertClose(
      await onTwoRanks(classifier, null, flags, { inputs: [input] }),
      classify(...argsFor(5)),
      1e-5,
    );
    assertClose(await onTwoRanks(classifier, argsFor(1), flags), classify(...argsFor(1)), 1e-5);
  });

  test('never sums unasked, and ends when only one rank fails', async () => {
    assert.match(
      (await onTwoRanks(classifier, argsFor(4), ['--shard'])).stderr,
      /result\.tensor.*add --sum/,
    );
    const pinned = tj.jit((x) => x.sum().div(x.shape[0]), { dynamic: 'batch' });
    const run = await onTwoRanks(
      pinned.concrete(tj.ones([2])).save(),
      [tj.ones([3])],
      ['--shard', '--sum'],
    );
    assert.match(run.stderr, /saved for other sizes/);
    assert.ok(run.status > 0);
  });
});

test('a project outside the tree finds the installed library, and its capture opens', async () => {
  const report = saved('fit.treejit', '');
  const [prefix, build] = ['prefix', 'build'].map((name) => join(report, '..', name));
  await capture('cmake', ['--install', tree, '--prefix', prefix]);
  const settings = [`-DCMAKE_PREFIX_PATH=${prefix}`, '-DCMAKE_CXX_COMPILER=clang++'];
  await capture('cmake', [
    '-GNinja',
    `-S${join(root, 'examples/native')}`,
    `-B${build}`,
    ...settings,
    '-DCMAKE_LINKER_TYPE=LLD',
  ]);
  await capture('ninja', ['-C', build]);
  const printed = await capture(join(build, 'fit'), [report]);
  assert.match(printed, /y = 3\.000 x \+ 0\.500\nstep: 60 calls, 2 traces\n[^]*ran on /);
  assert.match(
    treejit('show', report).stdout,
    /#2 args\[1\]: axis 0 changed from 20 to 21[^]*slope: float32\[\]/,
  );
  assert.match(await capture(join(prefix, 'bin/treejit-run'), ['--help']), /^Usage/);
});

test('treejit show describes a saved function', () => {
  const { stdout } = treejit('show', saved('model.function', fixture));
  assert.match(
    stdout,
    /function: "model"[^]*x: spec float32\[batch, 3\][^]*hidden: spec float32\[batch, 2\]/,
  );
  assert.match(stdout, /captured: array of 3/);
});
