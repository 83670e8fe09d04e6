// What the tarball holds, and how package checkers and TypeScript see it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { entries } from '../../tools/build/entries.js';
import { root } from '../../tools/lib/paths.js';
import { attempt, capture } from '../../tools/lib/process.js';
import { captureFixture, withInspectCommand } from '../fixtures/command.js';
import { createProject, pack } from './project.js';

const tarball = await pack();
const project = await createProject(tarball);
const installed = join(project, 'node_modules/treejit');
const files = readdirSync(installed, { recursive: true }).filter((path) => /\.\w+$/.test(path));
const read = (path) => readFileSync(join(installed, path), 'utf8');
const specifiers = Object.keys(entries).map((name) => `treejit/${name}`.replace('/index', ''));

async function assertPasses(program, args) {
  const { ok, output } = await attempt(join(root, program), args, { cwd: project });
  assert.ok(ok, output);
}

test('the tarball holds the build and its papers, and no source or test', () => {
  const outsideBuild = files.filter((path) => !path.startsWith('dist/'));
  const unexpected = outsideBuild.filter((path) => !/^(package\.json|[A-Z]+\.md)$/.test(path));
  assert.deepEqual(unexpected, []);
  assert.deepEqual(
    files.filter((path) => /(?<!\.d)\.ts$|\.(map|cpp|h|test\.js)$/.test(path)),
    [],
  );
  assert.match(read('LICENSE'), /MIT License/);
});

test('no file names the machine that built it', () => {
  assert.deepEqual(
    files.filter((path) => read(path).includes(`${root}/`)),
    [],
  );
});

test('the licences of bundled code come with it', () => {
  const licenses = read('dist/THIRD-PARTY-LICENSES.txt');
  for (const holder of [/Emscripten authors/, /Rich Felker/, /LLVM/, /Highway/, /Niels Lohmann/]) {
    assert.match(licenses, holder);
  }
});

test('every entry can be imported in Node, and none starts a second core', async () => {
  const script = `
    import * as tj from 'treejit';
    tj.ones([1]).data();
    WebAssembly.Memory = undefined;
    for (const specifier of ${JSON.stringify(specifiers)}) await import(specifier);
    console.log((await import('treejit/manual')).ones([1]).add(tj.ones([1])).item());`;
  const args = ['--input-type=module', '--eval', script];
  assert.equal(await capture(process.execPath, args, { cwd: project }), '2\n');
});

test('the installed command shows a file, and serves it with all of the inspector', async () => {
  const command = join(project, 'node_modules/.bin/treejit');
  assert.match(await capture(command, ['show', captureFixture]), /predict: 4 calls/);
  const check = async (origin) => {
    const fetched = async (url) => {
      const response = await fetch(url);
      assert.equal(response.status, 200, url);
      return Buffer.from(await response.arrayBuffer());
    };
    assert.match(`${await fetched(origin)}`, /start\.js/);
    assert.deepEqual(await fetched(`${origin}file`), readFileSync(captureFixture));
    const scripts = new Set([`${origin}start.js`]);
    for (const url of scripts) {
      const imports = `${await fetched(url)}`.matchAll(/(?:from|import) ?\(?["'](\..*?\.js)["']/g);
      for (const [, path] of imports) scripts.add(new URL(path, url).href);
    }
    assert.ok(scripts.size > 3, [...scripts].join());
  };
  await withInspectCommand([captureFixture], check, command);
});

test('publint finds nothing', () =>
  assertPasses('tests/package/node_modules/.bin/publint', ['--strict', tarball]));

test('arethetypeswrong finds nothing', () =>
  assertPasses('tests/package/node_modules/.bin/attw', [
    tarball,
    '--profile=esm-only',
    '--no-definitely-typed',
    '--entrypoints',
    ...specifiers,
  ]));

for (const module of ['nodenext', 'preserve']) {
  test(`a strict TypeScript project compiles with module: ${module}`, () => {
    writeFileSync(
      join(project, 'entries.ts'),
      specifiers.map((name) => `import '${name}';`).join('\n'),
    );
    const compilerOptions = {
      module,
      target: 'es2022',
      types: [],
      strict: true,
      exactOptionalPropertyTypes: true,
      noUncheckedIndexedAccess: true,
      noEmit: true,
    };
    writeFileSync(join(project, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    return assertPasses('node_modules/.bin/tsc', []);
  });
}
