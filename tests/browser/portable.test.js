// Runs in Firefox the files of tests/node that need nothing of Node but its runner and assertions.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { projectFiles } from '../../tools/lib/files.js';
import { root } from '../../tools/lib/paths.js';
import { outcomeInFirefox } from './firefox.js';

// Threads need an isolated page, and threads.test.js has one.
const usesNode = /\b(setThreads|process\.|Buffer\.|gc\(|mock\.|import\.meta)/;

// Resolves to a worker's script, or to nothing if the file needs Node.
async function bundleForWorker(path) {
  const contents = `import './${path}';
    import { runRegistered } from 'node:test';
    postMessage(await runRegistered());`;
  const result = await build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    alias: {
      'node:test': './tests/browser/test-runner.js',
      'node:assert/strict': './tests/browser/strict-assert.js',
    },
    // The assert package looks these up as it loads.
    banner: { js: 'const process = { env: {} }, global = globalThis;' },
    bundle: true,
    format: 'esm',
    metafile: true,
    write: false,
    logLevel: 'silent',
  }).catch(() => undefined);
  const sources = Object.keys(result?.metafile.inputs ?? {}).filter((name) =>
    name.startsWith('tests/node/'),
  );
  if (sources.some((name) => usesNode.test(readFileSync(join(root, name), 'utf8'))))
    return undefined;
  return result?.outputFiles[0].contents;
}

const routes = {};
const leftOut = [];
for (const path of await projectFiles('tests/node/*.test.js')) {
  const script = await bundleForWorker(path);
  if (script) routes[`/${path}`] = script;
  else leftOut.push(path);
}

const page = `<script type="module">
  const outcome = {};
  for (const path of ${JSON.stringify(Object.keys(routes))}) {
    const worker = new Worker(path, { type: 'module' });
    outcome[path] = await new Promise((resolve) => {
      setTimeout(resolve, 90_000, { failures: ['It did not finish.'] });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault();
        resolve({ failures: [event.message] });
      };
    });
    worker.terminate();
  }
  globalThis.outcome = outcome;
</script>`;

test('the portable tests pass in Firefox', async (t) => {
  assert.ok(Object.keys(routes).length > 0);
  t.diagnostic(`For Node only: ${leftOut.join(', ')}`);
  for (const [path, { count, failures }] of Object.entries(
    await outcomeInFirefox(page, { routes }),
  )) {
    await t.test(`${path.slice(1)} (${count} tests)`, () => {
      assert.deepEqual(failures, []);
      assert.ok(count > 0);
    });
  }
});
