// The installed tarball under the hosts and bundlers that users have, none of them configured.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { capture } from '../../tools/lib/process.js';
import { launchChromium, visit } from '../browser/chromium.js';
import { outcomeInFirefox } from '../browser/firefox.js';
import { crossOriginIsolation, serve } from '../browser/server.js';
import {
  assertCompiled,
  assertRightResults,
  createProject,
  importMap,
  outcomeInNode20,
  outcomeOfPage,
  pack,
  pageFor,
} from './project.js';

const project = await createProject(await pack());
const browser = await launchChromium();
after(() => browser.close());

const inProject = (...path) => join(project, ...path);
const apps = ['page', 'worker-page', 'parallel-page'];
for (const app of apps) writeFileSync(inProject(`${app}.html`), pageFor(`/${app}.js`));

async function outcomeServed(path, options) {
  const server = await serve({ folder: project, ...options });
  return visit(browser, server.url + path, outcomeOfPage).finally(server.close);
}

const outcomeOfHtml = (html, options) => outcomeServed('', { routes: { '/': html }, ...options });

function bundleWithEsbuild(script, outfile, options) {
  const entryPoints = [inProject(script)];
  return esbuild.build({ entryPoints, bundle: true, outfile: inProject(outfile), ...options });
}

test('Node 20', async () => assertCompiled(await outcomeInNode20(project, 'node.js')));

test('Node, from a single bundled file', async () => {
  await bundleWithEsbuild('node.js', 'out/node.cjs', { platform: 'node' });
  await assertCompiled(await outcomeInNode20(project, 'out/node.cjs'));
});

test('a plain module script', async () => {
  await assertCompiled(await outcomeOfHtml(importMap + pageFor('page.js')));
});

test('a Web Worker without a bundler', async () => {
  const worker = `import * as tj from '/node_modules/treejit/dist/index.js';
    import { runExample } from './example.js';
    postMessage(runExample(tj));`;
  await assertCompiled(
    await outcomeServed('worker-page.html', { routes: { '/worker.js': worker } }),
  );
});

test('Firefox', async () => {
  const html = importMap + pageFor('page.js');
  await assertCompiled(await outcomeInFirefox(html, { folder: project }));
});

test('esbuild', async () => {
  const { warnings } = await bundleWithEsbuild('page.js', 'out/esbuild.js');
  assert.deepEqual(warnings, []);
  await assertCompiled(await outcomeOfHtml('<script src="out/esbuild.js"></script>'));
});

test('esbuild, with threads and workers in an isolated page', async () => {
  await bundleWithEsbuild('parallel-page.js', 'out/parallel.js', { minify: true });
  const html = '<script src="out/parallel.js"></script>';
  await assertCompiled(await outcomeOfHtml(html, { headers: crossOriginIsolation }));
});

test('webpack, in a page and in a worker', async () => {
  const entry = Object.fromEntries(apps.map((app) => [app, `./${app}.js`]));
  const stats = await promisify(webpack)({
    context: project,
    entry,
    mode: 'production',
    output: { path: inProject('webpack') },
  });
  const { errors, warnings } = stats.toJson();
  assert.deepEqual(
    [...errors, ...warnings.filter(({ message }) => !/size limit|performance/.test(message))],
    [],
  );
  for (const app of apps) {
    await assertCompiled(await outcomeOfHtml(`<script src="webpack/${app}.js"></script>`));
  }
});

test("Vite's development server, in a page and in a worker", async (t) => {
  const server = await vite.createServer({
    root: project,
    logLevel: 'warn',
    server: { host: '127.0.0.1', port: 0 },
  });
  t.after(() => server.close());
  const [url] = (await server.listen()).resolvedUrls.local;
  for (const app of apps)
    await assertCompiled(await visit(browser, `${url}${app}.html`, outcomeOfPage));
});

test("Vite's build, in a page and in a worker", async () => {
  const warnings = [];
  const customLogger = { ...vite.createLogger('error'), warn: (text) => warnings.push(text) };
  const input = apps.map((app) => inProject(`${app}.html`));
  await vite.build({
    root: project,
    logLevel: 'warn',
    customLogger,
    build: { rolldownOptions: { input } },
  });
  assert.deepEqual(
    warnings.filter((text) => !text.includes('chunks are larger')),
    [],
  );
  for (const app of apps) {
    await assertCompiled(await outcomeServed(`${app}.html`, { folder: inProject('dist') }));
  }
});

test('a content security policy that allows WebAssembly, and one that does not', async () => {
  await bundleWithEsbuild('page.js', 'out/policy.js', { format: 'esm' });
  const outcomeUnder = (policy) =>
    outcomeOfHtml(pageFor('out/policy.js'), { headers: { 'Content-Security-Policy': policy } });
  await assertCompiled(await outcomeUnder("script-src 'self' 'wasm-unsafe-eval'"));
  await assert.rejects(outcomeUnder("script-src 'self'"), /allow 'wasm-unsafe-eval'/);
});

test('a host that refuses to compile bytes takes a precompiled core, and interprets', async () => {
  const outcome = await outcomeInNode20(project, 'manual.js');
  assertRightResults(outcome);
  assert.deepEqual(outcome.kernelModules, []);
});

test('treejit/manual says what is missing before init, and what init takes', async () => {
  const run = (code) =>
    capture(
      process.execPath,
      ['--input-type=module', '--eval', `import * as tj from 'treejit/manual'; ${code}`],
      { cwd: project },
    );
  await assert.rejects(run('tj.ones([2]).data()'), /call `await init\(module\)`/);
  await assert.rejects(run('await tj.init(new Uint8Array(8))'), /expected a WebAssembly\.Module/);
});
