// Builds and runs the Catch2 tests under ASan and UBSan.
import { readFileSync, rmSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildTargets } from '../build/cmake.js';
import { attempt, jobCount } from '../lib/process.js';

async function runProgram(folder, args, index) {
  const report = join(folder, `report-${index}.xml`);
  rmSync(report, { force: true });
  const reporters = ['--reporter', 'console', '--reporter', `xml::out=${report}`];
  const { ok } = await attempt(join(folder, 'treejit_tests'), [...reporters, ...args], {
    stdio: ['ignore', 1, 2],
    env: { UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env },
  });
  // A sanitizer that stops the program leaves no totals.
  const totals = /<OverallResultsCases successes="(\d+)" failures="(\d+)"/.exec(
    existsSync(report) ? readFileSync(report, 'utf8') : '',
  );
  return { passed: Number(totals?.[1] ?? 0), failed: Number(totals?.[2] ?? 0) || (ok ? 0 : 1) };
}

// Shards of one order hold each test once.
const shards = Array.from({ length: jobCount }, (_, index) => [
  '--order=lex',
  `--shard-count=${jobCount}`,
  `--shard-index=${index}`,
]);

/** Only files whose path holds one of `filters` are built. `catchArgs` go to Catch2. */
export async function runCatchTests(filters, catchArgs) {
  const definitions = { TREEJIT_TEST_FILTER: filters.join('|') };
  const folder = await buildTargets('sanitized', ['treejit_tests'], definitions);
  const runs = filters.length + catchArgs.length === 0 ? shards : [catchArgs];
  const results = await Promise.all(runs.map((args, index) => runProgram(folder, args, index)));
  const total = (name) => results.reduce((sum, result) => sum + result[name], 0);
  return { passed: total('passed'), failed: total('failed') };
}
