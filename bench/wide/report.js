// Prints a wide run: every line, or a summary with the lines that are behind.
import { libraries, librariesOn } from '../libraries.js';
import {
  figure,
  geometricMean,
  print,
  printHeadings,
  printLine,
  printRemarks,
  times,
} from '../table.js';
import { rankWide, timeWide } from './run.js';

function printCases(heading, lines) {
  print(`\n${heading}\n`);
  printHeadings(['treejit', 'Rival', 'Its time', 'Ratio'], 'Case');
  for (const { name, mode, milliseconds, rival, rivalTime, ratio } of lines) {
    const title = libraries[rival]?.title ?? rival ?? 'none';
    printLine(`${name}, ${mode}`, [figure(milliseconds), title, figure(rivalTime), times(ratio)]);
  }
}

function printSummary(lines) {
  const means = (members) =>
    ['eager', 'jit'].map((mode) => {
      const ratios = members.filter((line) => line.mode === mode).map(({ ratio }) => ratio);
      return times(ratios.length > 0 ? geometricMean(ratios) : undefined);
    });
  const printGroup = (title, members) => {
    const behind = members.filter(({ ratio }) => ratio < 1);
    printLine(title, [String(members.length), ...means(members), String(behind.length)]);
  };
  printHeadings(['Timings', 'Eager', 'Jitted', 'Behind'], 'Family');
  for (const family of [...new Set(lines.map((line) => line.family))].toSorted()) {
    printGroup(
      family,
      lines.filter((line) => line.family === family),
    );
  }
  printGroup('All', lines);
}

/** Resolves to whether treejit ran every case and gave right results. */
export async function reportWide(host, names, { filter, seed, isBrief }) {
  const { lines, faults } = rankWide(
    await timeWide(host, librariesOn(host, names), { filter, seed }),
  );
  const hasPeer = ({ rival }) => rival in libraries && rival !== 'plain';
  const [withPeer, without] = [lines.filter(hasPeer), lines.filter((line) => !hasPeer(line))];
  print(
    `\nOn ${host.title}${host.gpuTargets ? '' : ', one thread'}, seed ${seed}. Ratios are geometric means of fastest peer / treejit.\n`,
  );
  if (withPeer.length > 0) printSummary(withPeer);
  const listed = isBrief ? withPeer.filter(({ ratio }) => ratio < 1) : withPeer;
  if (listed.length > 0)
    printCases(`${isBrief ? 'Every case behind' : 'Beside'} a peer, in milliseconds:`, listed);
  if (without.length > 0) printCases('Cases that no peer ran, in milliseconds:', without);
  return printRemarks({ notes: [], faults });
}
