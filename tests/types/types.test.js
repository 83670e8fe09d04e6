// Checks the package's declarations as a user's compiler sees them. It needs a full build.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

test('the declarations give precise types', () => {
  const project = fileURLToPath(new URL('tsconfig.json', import.meta.url));
  const { status, stdout } = spawnSync('tsc', ['--project', project], { encoding: 'utf8' });
  assert.equal(status, 0, stdout);
});
