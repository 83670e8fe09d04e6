// Runs the chosen rows on one host, and prints them as a Markdown table.
import { libraries } from './libraries.js';
import { median } from './measure.js';
import { plainRows, rows } from './rows/index.js';
import { mainEntrySizes } from './size.js';

// For a time that a process can give only once.
const freshProcesses = 5;

export const rowNames = [...Object.keys({ ...rows, ...plainRows }), 'start-up', 'size'];

const figure = (value) => (value === undefined ? '' : String(Number(value.toPrecision(3))));
const times = (ratio) => (ratio === undefined ? '' : `${figure(ratio)}x`);

function printLine(title, cells) {
  console.log(`| ${title.padEnd(58)} | ${cells.map((cell) => cell.padStart(9)).join(' | ')} |`);
}

// Resolves to the ratio of the fastest peer's time to treejit's, if both are known.
async function reportRow(row, names, time, { notes, faults }) {
  const milliseconds = {};
  const cells = [];
  for (const name of names) {
    try {
      const samples = [];
      while (row[name] && samples.length < (row.once ? freshProcesses : 1)) {
        samples.push(await time(name));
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

/** Resolves to whether every library ran and gave right results. */
export async function report(host, chosenRows, chosenNames) {
  const { gpuTargets } = host;
  const chosen = chosenRows.filter((key) => !gpuTargets || key in gpuTargets);
  const names = chosenNames.filter((name) => !gpuTargets || libraries[name].gpuAdapter);
  const remarks = { notes: [], faults: [] };
  const headings = [...names.map((name) => libraries[name].title), 'Ratio', 'Target'];
  console.log(
    `\nMedian milliseconds on ${host.title}${gpuTargets ? '' : ', one thread'}. Ratio: fastest peer / treejit.\n`,
  );
  printLine('Workload', headings);
  printLine(
    '-'.repeat(58),
    headings.map(() => '--------:'),
  );

  const ratios = [];
  for (const key of chosen.filter((name) => name in rows)) {
    const row = gpuTargets ? { ...rows[key], target: gpuTargets[key], note: '' } : rows[key];
    ratios.push(await reportRow(row, names, (name) => host.time(name, key), remarks));
  }
  const known = ratios.filter((ratio) => ratio !== undefined);
  if (known.length > 1) {
    const mean = known.reduce((product, ratio) => product * ratio) ** (1 / known.length);
    const title = `Geometric mean of ${known.length} of ${Object.keys(gpuTargets ?? rows).length} rows`;
    printLine(title, [...names.map(() => ''), times(mean), times(gpuTargets ? undefined : 3)]);
  }
  for (const key of chosen.filter((name) => name in plainRows)) {
    await reportRow(plainRows[key], names, (name) => host.time(name, key), remarks);
  }
  if (chosen.includes('start-up') && host.timeStartUp) {
    const note = "TF.js is its full package, and ORT's time includes writing the model.";
    const row = { ...rows.call, title: 'Import to first result', target: 1, once: true, note };
    await reportRow(row, names, host.timeStartUp, remarks);
  }
  if (chosen.includes('size')) {
    const { browserBundle, nodeScript, wasm } = await mainEntrySizes();
    remarks.notes.push(
      `Main entry, gzipped: ${figure(browserBundle)} KB as one minified browser bundle; in Node, ` +
        `${figure(nodeScript)} KB of JavaScript and ${figure(wasm)} KB of WebAssembly.`,
    );
  }
  console.log(['', ...remarks.notes, ...remarks.faults].join('\n'));
  return remarks.faults.length === 0;
}
