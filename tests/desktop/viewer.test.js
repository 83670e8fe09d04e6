import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { before, describe, test } from 'node:test';
import { buildTargets } from '../../tools/build/cmake.js';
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

  test('without a display, says so and fails', () => {
    const { status, stderr } = spawnSync(viewerProgram, {
      env: { ASAN_OPTIONS: 'detect_leaks=0' },
      encoding: 'utf8',
    });
    assert.match(stderr, /no display/);
    assert.equal(status, 1);
  });
});
