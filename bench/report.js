// Runs the chosen rows on one host, and prints them as a Markdown table.
import { libraries, librariesOn } from './libraries.js';
import { otherRows, rows } from './rows/index.js';
import { mainEntrySizes } from './size.js';
import {
  figure,
  geometricMean,
  print,
  printHeadings,
  printLine,
  printRemarks,
  reportRow,
  times,
} from './table.js';

export const rowNames = [
  ...Object.keys({ ...rows, ...otherRows }),
  'start-up',
  'size',
  'threads',
  'native',
];

/** Resolves to whether every library ran and gave right results. */
export async function report(host, chosenRows, chosenNames) {
  const { gpuTargets } = host;
  const chosen = chosenRows.filter((key) => !gpuTargets || key in gpuTargets);
  const names = librariesOn(host, chosenNames);
  const remarks = { notes: [], faults: [] };
  const peers = names.filter((name) => name !== 'plain');
  const startTable = (columns) =>
    printHeadings([...columns.map((name) => libraries[name].title), 'Ratio', 'Target']);
  print(
    `\nMedian milliseconds on ${host.title}${gpuTargets ? '' : ', one thread'}. Ratio: fastest peer / treejit.\n`,
  );
  if (chosen.some((key) => key in rows)) startTable(peers);

  const ratios = [];
  for (const key of chosen.filter((name) => name in rows)) {
    const row = gpuTargets ? { ...rows[key], target: gpuTargets[key], note: '' } : rows[key];
    ratios.push(await reportRow(row, peers, (name) => host.call('timeRow', name, key), remarks));
  }
  const known = ratios.filter((ratio) => ratio !== undefined);
  if (known.length > 1) {
    const mean = geometricMean(known);
    const title = `Geometric mean of ${known.length} of ${Object.keys(gpuTargets ?? rows).length} rows`;
    printLine(title, [...peers.map(() => ''), times(mean), times(gpuTargets ? undefined : 3)]);
  }
  if (chosen.some((key) => key in otherRows || key === 'start-up')) {
    print('');
    startTable(names);
  }
  for (const key of chosen.filter((name) => name in otherRows)) {
    await reportRow(otherRows[key], names, (name) => host.call('timeRow', name, key), remarks);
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
  return printRemarks(remarks);
}
