import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { root } from '../../tools/lib/paths.js';

function runWithoutPrograms(script, env) {
  const options = { cwd: root, env: { PATH: '', ...env }, encoding: 'utf8' };
  return spawnSync(process.execPath, [script], options);
}

test('without a browser or a way to install one, the tests fail and print the command', () => {
  const { status, stderr } = runWithoutPrograms('tools/test.js');
  assert.equal(status, 1);
  assert.match(stderr, /sudo apt-get install .*chromium firefox-esr/);
});

test('without a toolchain or a way to install one, the build says what it needs', () => {
  const { status, stderr } = runWithoutPrograms('tools/build.js', { TREEJIT_CACHE: 'build/none' });
  assert.equal(status, 1);
  assert.match(stderr, /needs micromamba, mamba or conda/);
});
