// npm test                                         installs, builds and runs everything
// npm test -- cpp [FILTER...] [-- CATCH2 ARGS]     the C++ test files whose path holds a filter
// npm test -- [--dev [--inspector]] PATH...        the JavaScript tests in these files and folders
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildTargets } from './build/cmake.js';
import { buildPackage } from './build/package.js';
import { projectFiles } from './lib/files.js';
import { installPackages } from './lib/packages.js';
import { root } from './lib/paths.js';
import { Failure, main, step } from './lib/process.js';
import { installSystemPackages } from './lib/system.js';
import { environment } from './lib/toolchain.js';
import { runChecks } from './lint/checks.js';
import { runCatchTests } from './test/catch.js';
import { runNodeTests } from './test/node.js';

const results = [];

async function suite(title, work) {
  results.push({ title, skipped: 0, ...(await step(title, work)) });
}

async function testScripts(places) {
  const files = (await projectFiles(...places)).filter((path) => path.endsWith('.test.js'));
  if (files.length === 0) throw new Failure(`There is no .test.js file in: ${places.join(' ')}`);
  // Test files run side by side, and must not race to install it.
  await environment('node20');
  const groups = new Map();
  for (const path of files) {
    const folder = path.split('/', 2).join('/');
    groups.set(folder, [...(groups.get(folder) ?? []), path]);
  }
  for (const [folder, paths] of groups) {
    if (existsSync(join(root, folder, 'package-lock.json')))
      await installPackages(join(root, folder));
    await suite(`Testing ${folder}`, () => runNodeTests(paths, 'toolchain'));
    if (folder === 'tests/node') {
      await suite(`Testing ${folder} on Node 20`, () => runNodeTests(paths, 'node20'));
    }
  }
}

async function testEverything() {
  await installSystemPackages();
  await buildPackage();
  await buildTargets('sanitized', []);
  await suite('Testing tests/cpp under ASan and UBSan', () => runCatchTests([], []));
  await testScripts(['tests']);
  await suite('Linting', async () => runChecks(await projectFiles()));
}

async function testChosen(args) {
  if (args[0] === 'cpp') {
    const split = args.includes('--') ? args.indexOf('--') : args.length;
    const [filters, catchArgs] = [args.slice(1, split), args.slice(split + 1)];
    return suite('Testing tests/cpp', () => runCatchTests(filters, catchArgs));
  }
  const options = { dev: { type: 'boolean' }, inspector: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  await buildPackage(values);
  return testScripts(positionals.length > 0 ? positionals : ['tests/node']);
}

await main(async () => {
  const args = process.argv.slice(2);
  await (args.length === 0 ? testEverything() : testChosen(args));

  console.log();
  for (const { title, passed, failed } of results) {
    console.log(`${failed > 0 ? 'FAILED' : 'ok    '} ${title} (${passed} of ${passed + failed})`);
  }
  const total = (name) => results.reduce((sum, result) => sum + result[name], 0);
  const skipped = total('skipped') > 0 ? `, ${total('skipped')} skipped` : '';
  console.log(`${total('passed')} passed, ${total('failed')} failed${skipped}`);
  if (total('failed') > 0) process.exitCode = 1;
});
