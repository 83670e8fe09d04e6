// Runs the wide benchmark on a host, checks the libraries against each other, and ranks the cases.
import { cases } from './time-cases.js';

const ourColumns = ['eager', 'jit'];
// Peers add float32 in order, and approximate more loosely. A wrong formula is far outside this.
const tolerance = 2e-3;
const clearRatio = 1.25;

function agree(ours, theirs) {
  const scale = Math.max(...theirs.picks.map(Math.abs));
  const isNear = (x, index) => Math.abs(x - theirs.picks[index]) <= tolerance * scale;
  return ours.length === theirs.length && ours.picks.every(isNear);
}

// A process takes one family.
async function timeOnce(host, libraryNames, chosen, seed) {
  const results = Object.fromEntries(chosen.map(({ name }) => [name, {}]));
  for (const family of new Set(chosen.map((entry) => entry.family))) {
    for (const library of libraryNames) {
      const takesPart = (entry) => (entry.formula ? library !== 'plain' : library in entry);
      const members = chosen.filter((entry) => entry.family === family && takesPart(entry));
      if (members.length === 0) continue;
      const names = members.map(({ name }) => name);
      const timed = await host.call('timeCases', library, { names, seed });
      for (const name of names) Object.assign(results[name], timed[name]);
    }
  }
  return results;
}

/**
 * Resolves to what `timeCases` gives, for all libraries together. A short burst of other work can
 * spoil all samples of a case, so where treejit is not clearly ahead, every library gets a second try.
 */
export async function timeWide(host, libraryNames, { filter, seed }) {
  const canRun = ({ formula, dtype }) => !host.gpuTargets || (formula && dtype !== 'float64');
  const chosen = cases.filter((entry) => filter.test(entry.name) && canRun(entry));
  const results = await timeOnce(host, libraryNames, chosen, seed);
  // A case comes with its other sizes, as before.
  const titleOf = ({ name }) => name.replace(/, [\d,]+$/, '');
  const close = new Set(
    rankWide(results)
      .lines.filter(({ ratio }) => ratio < clearRatio)
      .map(titleOf),
  );
  const repeated = chosen.filter((entry) => close.has(titleOf(entry)));
  const again = await timeOnce(host, libraryNames, repeated, seed);
  for (const [name, columns] of Object.entries(again)) {
    for (const [column, timing] of Object.entries(columns)) {
      if (timing.milliseconds < results[name][column].milliseconds) results[name][column] = timing;
    }
  }
  return results;
}

/**
 * A line for each case and way of running it, worst first, against the fastest rival that gives the
 * same result. `faults` tells where treejit failed, or agreed with none of the rivals that ran.
 */
export function rankWide(results) {
  const [lines, faults] = [[], []];
  for (const [name, columns] of Object.entries(results)) {
    const rivals = Object.keys(columns)
      .filter((column) => !ourColumns.includes(column) && columns[column].digest)
      .toSorted((a, b) => columns[a].milliseconds - columns[b].milliseconds);
    for (const mode of ourColumns.filter((column) => column in columns)) {
      const { milliseconds, digest, error } = columns[mode];
      const rival = digest && rivals.find((column) => agree(digest, columns[column].digest));
      if (error) faults.push(`${name}, ${mode}: ${error}`);
      else if (!rival && rivals.length > 0) faults.push(`${name}, ${mode}: no rival agrees.`);
      const rivalTime = columns[rival]?.milliseconds;
      const ratio = rival ? rivalTime / milliseconds : undefined;
      if (!error)
        lines.push({
          name,
          family: name.split(':')[0],
          mode,
          milliseconds,
          rival,
          rivalTime,
          ratio,
        });
    }
  }
  return { lines: lines.sort((a, b) => (a.ratio ?? Infinity) - (b.ratio ?? Infinity)), faults };
}
