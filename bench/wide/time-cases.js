// Times many cases on one library in this process, each briefly.
import { millisecondsEach } from '../measure.js';
import { tensorForms } from './dialects.js';
import { hostCases } from './host-cases.js';
import { makeOperands } from './operands.js';
import { tensorCases } from './tensor-cases.js';

export const cases = [...tensorCases, ...hostCases];

const warmUpMilliseconds = 18;
const sampleMilliseconds = 1.5;
const sampleCount = 5;
// A run that is this slow ends the sampling, as no better sample would change much.
const patienceMilliseconds = 60;
const digestLength = 97;

// The best sample, since a few short ones have no steady median.
async function bestMilliseconds(run, { leastMilliseconds = 0, idle }) {
  let [count, best] = [1, Infinity];
  for (const start = performance.now(); performance.now() - start < warmUpMilliseconds;) {
    best = await millisecondsEach(run, count, idle);
    if (best * count < sampleMilliseconds) count *= 2;
  }
  const start = performance.now();
  for (let sample = 0; sample < sampleCount && best < patienceMilliseconds * 3; sample++) {
    best = Math.min(best, await millisecondsEach(run, count, idle));
    if (performance.now() - start > patienceMilliseconds) break;
  }
  while (performance.now() - start < leastMilliseconds) {
    best = Math.min(best, await millisecondsEach(run, count, idle));
  }
  return best;
}

// The length, and elements from first to last.
const digestOf = (values) => ({
  length: values.length,
  picks: Array.from({ length: digestLength }, (_, index) =>
    Number(values[Math.round((index * (values.length - 1)) / (digestLength - 1))]),
  ),
});

async function timeFormula(form, library, entry, seed) {
  const { run, args, close } = await form(library, entry.formula, makeOperands(entry, seed));
  try {
    const first = await run();
    const digest = digestOf(await library.read(first));
    const runAndFree = () => {
      const result = run();
      return result instanceof Promise ? result.then(library.release) : library.release(result);
    };
    return { milliseconds: await bestMilliseconds(runAndFree, library), digest };
  } finally {
    for (const x of args) x.dispose();
    await close?.();
  }
}

async function timeHostCase(form, library, entry) {
  const run = await form(library);
  const digest = digestOf(entry.check(await run()));
  return { milliseconds: await bestMilliseconds(run, entry), digest };
}

/** Resolves to `{ [case]: { [column]: { milliseconds, digest } or { error } } }`. */
export async function timeCases(name, library, { names, seed }) {
  const results = {};
  for (const entry of cases.filter((candidate) => names.includes(candidate.name))) {
    results[entry.name] = {};
    for (const [column, form] of Object.entries(
      (entry.formula ? tensorForms : entry)[name] ?? {},
    )) {
      results[entry.name][column] = await (entry.formula ? timeFormula : timeHostCase)(
        form,
        library,
        entry,
        seed,
      ).catch((error) => ({ error: String(error.message ?? error) }));
    }
  }
  return results;
}
