// The lines of a Markdown table of times.
import { libraries } from './libraries.js';
import { median } from './measure.js';

// A burst of other work can spoil all samples of one process, so rivals take turns.
const steadyRounds = 3;
// For a time that a process can give only once.
const onceRounds = 5;
// A time this long is steady enough without repeats.
const longMilliseconds = 500;

export const figure = (value) => (value === undefined ? '' : String(Number(value.toPrecision(3))));
export const times = (ratio) => (ratio === undefined ? '' : `${figure(ratio)}x`);

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

let printed = [];

export function print(text) {
  console.log(text);
  printed.push(text);
}

/** All that `print` has shown since the last call. */
export function takePrinted() {
  const text = printed.join('\n');
  printed = [];
  return text;
}

/** Shows the notes and the faults as a list, and gives whether there was no fault. */
export function printRemarks({ notes, faults }) {
  print(['', ...[...notes, ...faults].map((remark) => `- ${remark}`)].join('\n'));
  return faults.length === 0;
}

export function printLine(title, cells) {
  print(`| ${title.padEnd(58)} | ${cells.map((cell) => cell.padStart(9)).join(' | ')} |`);
}

export function printHeadings(headings, first = 'Workload') {
  printLine(first, headings);
  printLine(
    '-'.repeat(58),
    headings.map(() => '--------:'),
  );
}

/** Resolves to the median of each job's times, or the error that it threw. */
async function timeInTurns(jobs, rounds = steadyRounds) {
  const samples = jobs.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, job] of jobs.entries()) {
      const [first] = samples[index];
      if (first instanceof Error || first > longMilliseconds) continue;
      samples[index] = await job().then(
        (time) => [...samples[index], time],
        (error) => [error],
      );
    }
  }
  return samples.map(median);
}

/** The same, for jobs that must not fail. */
export async function timeAllInTurns(jobs) {
  const results = await timeInTurns(jobs);
  const error = results.find((result) => result instanceof Error);
  if (error) throw error;
  return results;
}

// Resolves to the ratio of the fastest peer's time to treejit's, if both are known.
export async function reportRow(row, names, time, { notes, faults }) {
  const results = await timeInTurns(
    names.map((name) => async () => row[name] && time(name)),
    row.once ? onceRounds : steadyRounds,
  );
  const milliseconds = {};
  const cells = results.map((result, index) => {
    if (!(result instanceof Error)) return figure((milliseconds[names[index]] = result));
    const { title } = libraries[names[index]];
    faults.push(`${title} failed on "${row.title}": ${result.message.split('\n')[0]}`);
    return 'failed';
  });
  const { treejit, ...peers } = milliseconds;
  const peerTimes = Object.values(peers).filter((value) => value !== undefined);
  const ratio = treejit && peerTimes.length > 0 ? Math.min(...peerTimes) / treejit : undefined;
  printLine(row.title, [...cells, times(ratio), times(row.target)]);
  if (row.note) notes.push(`${row.title}: ${row.note}`);
  return ratio;
}
