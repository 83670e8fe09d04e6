// Runs the examples, and every JavaScript sample of the manual. A sample that imports nothing
// continues the one before it. One fenced as "js browser" runs in a page, and a "js fragment",
// which cannot run alone, is only parsed.
import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { transform } from 'esbuild';
import { projectFiles } from '../../tools/lib/files.js';
import { buildFolder, root } from '../../tools/lib/paths.js';
import { attempt } from '../../tools/lib/process.js';
import { withPage } from '../browser/chromium.js';

// Inside the checkout, where 'treejit' resolves, and apart from it, as samples may write files.
mkdirSync(buildFolder, { recursive: true });
const scratch = mkdtempSync(join(buildFolder, 'samples-'));
after(() => rmSync(scratch, { recursive: true }));

function samplesOf(markdown) {
  const samples = [];
  for (const match of markdown.matchAll(/^ *```(?:js|javascript)\b *(\w*)\n(.*?)^ *```/gms)) {
    const [, kind, code] = match;
    const line = markdown.slice(0, match.index).split('\n').length;
    const continues = kind !== 'fragment' && !/^\s*import\b/m.test(code);
    const earlier = continues && samples.findLast((sample) => sample.kind === kind);
    if (earlier) earlier.code += code;
    else samples.push({ line, kind, code });
  }
  return samples;
}

async function runFile(path, ...flags) {
  const { ok, output } = await attempt(process.execPath, [path, ...flags], {
    cwd: scratch,
    timeout: 120_000,
  });
  assert.ok(ok, output);
}

const runners = {
  '': (code) => {
    writeFileSync(join(scratch, 'sample.js'), code);
    return runFile('sample.js');
  },
  browser: (code) =>
    withPage((page) => page.evaluate(async () => void (await import('/sample.js'))), {
      routes: { '/sample.js': code },
    }),
  fragment: (code) => transform(code),
};

const pages = await projectFiles('*.md');
const examples = await projectFiles(':(glob)examples/*.[jt]s');

for (const page of pages) {
  for (const { line, kind, code } of samplesOf(readFileSync(join(root, page), 'utf8'))) {
    test(`the sample at ${page}:${line}`, () => runners[kind](code));
  }
}

for (const example of examples) test(example, () => runFile(join(root, example), '--small'));
