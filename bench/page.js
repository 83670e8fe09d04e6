// Writes results into docs/performance.md. Each section lies between two comments that name it.
import { readFileSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, type } from 'node:os';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { root } from '../tools/lib/paths.js';
import { Failure } from '../tools/lib/process.js';
import { drawChart } from './chart.js';

const pagePath = join(root, 'docs/performance.md');
const chartPath = join(root, 'docs/performance.svg');
const charted = { node26: 'Node 26', node20: 'Node 20', chromium: 'Chromium' };

const patternOf = (name) => new RegExp(`(?<=<!-- ${name} -->)[^]*(?=<!-- /${name} -->)`);

function replaced(page, name, text) {
  if (!patternOf(name).test(page)) throw new Failure(`${pagePath} has no section "${name}".`);
  return page.replace(patternOf(name), () => `\n\n${text.trim()}\n\n`);
}

function describeSetting() {
  const readPackage = (folder) => JSON.parse(readFileSync(join(root, folder, 'package.json')));
  const peers = Object.entries(readPackage('bench/peers').dependencies)
    .filter(([name]) => name !== 'onnx-proto')
    .map(([name, version]) => `\`${name}\` ${version}`);
  return (
    `Measured on ${type()} with ${availableParallelism()} cores of ${cpus()[0].model.trim()}: ` +
    `treejit ${readPackage('.').version}, ${peers.join(', ')}.`
  );
}

// The page holds the only copy of the figures, so the chart reads them from a section's first table.
function ratiosIn(section) {
  const [headings, , ...lines] = (/^\|.*(\n\|.*)*/m.exec(section)?.[0].split('\n') ?? []).map(
    (line) => line.split('|').map((cell) => cell.trim().replaceAll('\\', '')),
  );
  const ratios = lines.map((cells) => [
    cells[1],
    Number.parseFloat(cells[headings.indexOf('Ratio')]),
  ]);
  return new Map(ratios.filter(([, ratio]) => ratio > 0));
}

/** Replaces one section, and draws the chart again. */
export async function writeSection(name, text) {
  let page = readFileSync(pagePath, 'utf8');
  page = replaced(page, name, text.replaceAll('*', '\\*'));
  page = replaced(page, 'setting', describeSetting());
  page = await format(page, { ...(await resolveConfig(pagePath)), filepath: pagePath });
  writeFileSync(pagePath, page);
  const hosts = Object.entries(charted).map(([host, title]) => ({
    title,
    ratios: ratiosIn(patternOf(host).exec(page)[0]),
  }));
  writeFileSync(chartPath, drawChart(hosts));
}
