// The lines of a Markdown table of times.
import { libraries } from './libraries.js';
import { median } from './measure.js';

// For a time that a process can give only once.
const freshProcesses = 5;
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

// Resolves to the ratio of the fastest peer's time to treejit's, if both are known.
export async function reportRow(row, names, time, { notes, faults }) {
  const milliseconds = {};
  const cells = [];
  for (const name of names) {
    try {
      const samples = [];
      while (row[name] && samples.length < (row.once ? freshProcesses : 1)) {
        samples.push(await time(name));
        if (samples[0] > longMilliseconds) break;
      }
      milliseconds[name] = median(samples);
      cells.push(figure(milliseconds[name]));
    } catch (error) {
      faults.push(
        `${libraries[name].title} failed on "${row.title}": ${error.message.split('\n')[0]}`,
      );
      cells.push('failed');
    }
  }
  const { treejit, ...peers } = milliseconds;
  const peerTimes = Object.values(peers).filter((value) => value !== undefined);
  const ratio = treejit && peerTimes.length > 0 ? Math.min(...peerTimes) / treejit : undefined;
  printLine(row.title, [...cells, times(ratio), times(row.target)]);
  if (row.note) notes.push(`${row.title}: ${row.note}`);
  return ratio;
}
