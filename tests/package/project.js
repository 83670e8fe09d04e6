// A user's project outside the checkout, with treejit installed, and what its example must give.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { root } from '../../tools/lib/paths.js';
import { capture } from '../../tools/lib/process.js';
import { environment } from '../../tools/lib/toolchain.js';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'treejit-')));
after(() => rmSync(scratch, { recursive: true }));

export const temporaryFolder = () => mkdtempSync(join(scratch, 'folder '));

/** Resolves to the path of a tarball of the current build. */
export async function pack() {
  const folder = temporaryFolder();
  const options = ['--ignore-scripts', '--silent', `--pack-destination=${folder}`];
  return join(folder, (await capture('npm', ['pack', ...options])).trim());
}

/** Resolves to the folder of a copy of app/, after `npm install source` in it. */
export async function createProject(source) {
  const folder = temporaryFolder();
  cpSync(join(root, 'tests/package/app'), folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await capture('npm', ['install', '--prefer-offline', '--no-audit', source], { cwd: folder });
  return folder;
}

export async function outcomeInNode20(project, script) {
  const node = join(await environment('node20'), 'bin/node');
  return JSON.parse(await capture(node, [script], { cwd: project }));
}

export async function outcomeOfPage(page) {
  return (await page.waitForFunction(() => globalThis.outcome)).jsonValue();
}

/** A page without inline scripts or a declared encoding. */
export const pageFor = (script) => `<!doctype html><script type="module" src="${script}"></script>`;

export const importMap = `<script type="importmap">
  { "imports": { "treejit": "/node_modules/treejit/dist/index.js" } }
</script>`;

export function assertRightResults({ shapes, values, explanation }) {
  assert.deepEqual(
    shapes,
    [32, 7, 100, 64].map((n) => [n, 8]),
  );
  assert.equal(values.length, 203 * 8);
  assert.ok(values.every((value) => Math.abs(value - Math.tanh(4)) < 3e-7));
  assert.equal(
    // Bundlers rename functions.
    explanation.trimEnd().replace(/^[^:]*/, 'predict'),
    'predict: 4 calls, 2 traces\n' +
      '  #1 first call\n' +
      '  #2 args[1]: axis 0 changed from 32 to 7; it now takes any size',
  );
}

/** The results are right, and came with emitted modules that hold SIMD arithmetic. */
export async function assertCompiled(outcome) {
  assertRightResults(outcome);
  assert.ok(outcome.kernelModules.length > 0, 'No kernel was compiled.');
  const module = join(temporaryFolder(), 'kernels.wasm');
  writeFileSync(module, Uint8Array.from(outcome.kernelModules.at(-1)));
  const disassembler = join(await environment('binaryen'), 'bin/wasm-dis');
  assert.match(
    await capture(disassembler, ['--all-features', module]),
    /f32x4\.(mul|relaxed_madd)/,
  );
}
