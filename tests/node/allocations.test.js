// What a warm call allocates, counted in bytes. Speed rests on it, and unlike a time it is the same
// on a busy machine.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(new URL('../support/count-allocations.js', import.meta.url));
// Optimising on the main thread makes the counts repeatable.
const flags = ['--expose-gc', '--min-semi-space-size=64', '--no-concurrent-recompilation'];
const counts = JSON.parse(execFileSync(process.execPath, [...flags, script]));

// Small results share pages of 1,024 bytes.
const bounds = {
  'eager op': { script: 1000, results: 1024 },
  'jitted call': { script: 750, results: 1024 },
  'gradient step': { script: 1000, results: 64 * 64 * 4 },
  'eager grad': { script: 16_000, results: 1024 },
  '100 leaves': { script: 20_000, results: 4096 },
};

for (const [name, bound] of Object.entries(bounds)) {
  test(`a warm ${name} allocates its results and little else`, () => {
    const { core, script, results } = counts[name];
    assert.equal(core, 0, 'bytes left in WebAssembly memory once the results are disposed');
    assert.ok(results <= bound.results, `${results} bytes of WebAssembly memory for tensors`);
    assert.ok(script > 0 && script <= bound.script, `${script} bytes of JavaScript objects`);
  });
}
