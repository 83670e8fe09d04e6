import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import * as tj from 'treejit';
import { save } from 'treejit/io';
import { buildTargets } from '../../tools/build/cmake.js';
import { root } from '../../tools/lib/paths.js';
import { checkpoint } from '../fixtures/checkpoint.js';
import { captureFixture, saved } from '../fixtures/command.js';
import { exploreCheckpoint, readCapture } from '../fixtures/scenarios.js';
import { viewerProgram, withViewer } from './viewer.js';

describe('treejit-viewer', { skip: process.platform !== 'linux' && 'needs Xvfb' }, () => {
  before(() => buildTargets('sanitized', ['treejit-viewer']));

  test('opens a checkpoint, searches it and shows a tensor', () =>
    withViewer([saved('model.safetensors', checkpoint)], exploreCheckpoint));

  test('shows the retraces, graphs and memory of a version 1 capture', () =>
    withViewer([captureFixture], readCapture));

  test('says why a file is broken, and keeps the others open', () => {
    const files = [
      saved('good.jsonl', '\uFEFF{"loss": 0.5}\r\n{"loss": NaN}\r\n'),
      saved('cut.safetensors', checkpoint.subarray(0, 999)),
    ];
    return withViewer(files, async (screen) => {
      await screen.see('Cannot open cut.safetensors');
      await screen.see('NaN');
      await screen.click('Dismiss');
      await screen.seeNo('Cannot open cut.safetensors');
    });
  });

  test('runs a saved function on both devices, with random inputs and with a file', async () => {
    const scaled = tj.jit((x, gain) => ({ scaled: x.mul(gain), total: x.sum() }));
    const bytes = scaled.concrete(tj.spec([null, 2]), tj.spec([])).save();
    const inputs = await save([tj.tensor([1.5, 2, 3, 4.25], { shape: [2, 2] }), tj.scalar(3)]);
    const files = [saved('scale.function', bytes), saved('inputs.safetensors', inputs)];
    await withViewer(files, async (screen) => {
      await screen.click('Run on both devices');
      await screen.see('12.75');
      await screen.see(/^WebGPU \(/);
      await screen.see(/ a call$/);
      await screen.see('identical');
      await screen.click('WGSL');
      await screen.see(/Shader 0/);

      await screen.click('inputs.safetensors');
      await screen.click('Random inputs');
      await screen.type('r');
      await screen.see('float32[32, 2]');
    });
  });

  test('opens the regions of a saved function, and says why WebGPU cannot run it', () =>
    withViewer([join(root, 'tests/fixtures/version-1.function')], async (screen) => {
      await screen.click('Run on both devices');
      await screen.see(/the branch that a cond takes/);
      await screen.see('result.sums[1]');
      await screen.click('Graph');
      await screen.click('scan');
      await screen.see('Open body');
      await screen.press('Enter');
      await screen.see('Inside scan body');
      await screen.click('Back');
      await screen.seeNo('Inside scan body');
      await screen.click('branch');
      await screen.click('Open false side');
      await screen.see('Inside branch false side');
      await screen.see('neg');
    }));

  test('without a display, says so and fails', () => {
    const { status, stderr } = spawnSync(viewerProgram, {
      env: { ASAN_OPTIONS: 'detect_leaks=0' },
      encoding: 'utf8',
    });
    assert.match(stderr, /no display/);
    assert.equal(status, 1);
  });
});
