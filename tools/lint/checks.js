// Every static check. Each takes a list of files and throws a Failure if it objects.
import { generateSources } from '../generate.js';
import { isCpp, isScript } from '../lib/files.js';
import { capture, Failure, step } from '../lib/process.js';
import { formatCpp, formatOthers } from './formatters.js';
import { misdirectedIncludes, readSource } from './includes.js';
import { runClangTidy } from './tidy.js';

function checkIncludes(files) {
  const faults = files.flatMap((path) => misdirectedIncludes(path, readSource(path)));
  if (faults.length > 0) throw new Failure(faults.join('\n'));
}

function checkTypes() {
  generateSources();
  return capture('tsc', []);
}

const checks = [
  ['clang-format', isCpp, (files) => formatCpp(files, { write: false })],
  ['Prettier', (path) => !isCpp(path), (files) => formatOthers(files, { write: false })],
  ['include direction', isCpp, checkIncludes],
  ['oxlint', isScript, (files) => capture('oxlint', ['--deny-warnings', ...files])],
  ['types', (path) => path.endsWith('.ts'), checkTypes],
  ['clang-tidy', isCpp, runClangTidy],
];

/** Runs the checks that apply to `files`, all of them even if one fails, and counts the results. */
export async function runChecks(files) {
  const counts = { passed: 0, failed: 0 };
  for (const [name, applies, check] of checks) {
    const chosen = files.filter(applies);
    if (chosen.length === 0) continue;
    try {
      await step(`Checking ${name}`, () => check(chosen));
      counts.passed++;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      console.error(error.message);
      counts.failed++;
    }
  }
  return counts;
}
