// The rows on two threads: how treejit scales on a host, and how it compares with the peers'
// threaded modes, which they have only in a cross-origin-isolated page.
import { hosts } from './hosts.js';
import { libraries } from './libraries.js';
import { threadRows } from './rows/index.js';
import {
  figure,
  print,
  printHeadings,
  printLine,
  printRemarks,
  reportRow,
  timeAllInTurns,
  times,
} from './table.js';

const threads = 2;
const target = 1.7;

export async function reportScaling(host) {
  print(`\nMedian milliseconds of treejit on ${host.title}, by the number of threads.\n`);
  printHeadings(['1', String(threads), 'Speed-up', 'Target']);
  for (const [key, { title }] of Object.entries(threadRows)) {
    const [alone, shared] = await timeAllInTurns(
      [1, threads].map((count) => () => host.call('timeRow', 'treejit', key, count)),
    );
    printLine(title, [figure(alone), figure(shared), times(alone / shared), times(target)]);
  }
}

/** Resolves to whether every library ran and gave right results. */
export async function reportThreadedPeers(chosenNames) {
  const names = chosenNames.filter((name) => name !== 'plain');
  const host = await hosts.isolated();
  const remarks = { notes: [], faults: [] };
  print(
    `\nMedian milliseconds on ${host.title}, ${threads} threads. Ratio: fastest peer / treejit.\n`,
  );
  printHeadings([...names.map((name) => libraries[name].title), 'Ratio', 'Target']);
  for (const [key, row] of Object.entries(threadRows)) {
    await reportRow(
      { ...row, target: 1 },
      names,
      (name) => host.call('timeRow', name, key, threads),
      remarks,
    );
  }
  await host.close();
  return printRemarks(remarks);
}
