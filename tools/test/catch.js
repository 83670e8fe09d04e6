// Builds and runs the Catch2 tests under ASan and UBSan.
import { readFileSync, rmSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildTargets } from '../build/cmake.js';
import { attempt } from '../lib/process.js';

/** Only files whose path holds one of `filters` are built. `catchArgs` go to Catch2. */
export async function runCatchTests(filters, catchArgs) {
  const definitions = { TREEJIT_TEST_FILTER: filters.join('|') };
  const folder = await buildTargets('sanitized', ['treejit_tests'], definitions);
  const report = join(folder, 'report.xml');
  rmSync(report, { force: true });
  const reporters = ['--reporter', 'console', '--reporter', `xml::out=${report}`];
  const { ok } = await attempt(join(folder, 'treejit_tests'), [...reporters, ...catchArgs], {
    stdio: ['ignore', 1, 2],
    env: { UBSAN_OPTIONS: 'print_stacktrace=1', ...process.env },
  });
  // A sanitizer that stops the program leaves no totals.
  const totals = /<OverallResultsCases successes="(\d+)" failures="(\d+)"/.exec(
    existsSync(report) ? readFileSync(report, 'utf8') : '',
  );
  return { passed: Number(totals?.[1] ?? 0), failed: Number(totals?.[2] ?? 0) || (ok ? 0 : 1) };
}
