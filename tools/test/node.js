// Runs test files with Node's own runner.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { buildFolder } from '../lib/paths.js';
import { attempt, jobCount } from '../lib/process.js';
import { environment } from '../lib/toolchain.js';

/** `environmentName` is the toolchain environment whose Node runs them. */
export async function runNodeTests(files, environmentName) {
  const node = join(await environment(environmentName), 'bin/node');
  const report = join(buildFolder, `report-${process.pid}.tap`);
  mkdirSync(buildFolder, { recursive: true });
  const options = [
    '--test',
    `--test-concurrency=${jobCount}`,
    '--test-reporter=spec',
    '--test-reporter-destination=stdout',
    '--test-reporter=tap',
    `--test-reporter-destination=${report}`,
  ];
  const { ok } = await attempt(node, [...options, ...files], { stdio: ['ignore', 1, 2] });
  const totals = readFileSync(report, 'utf8');
  rmSync(report);
  const count = (name) => Number(new RegExp(`^# ${name} (\\d+)$`, 'm').exec(totals)?.[1] ?? 0);
  const failed = count('fail') + count('cancelled') || (ok ? 0 : 1);
  return { passed: count('pass'), failed, skipped: count('skipped') + count('todo') };
}
