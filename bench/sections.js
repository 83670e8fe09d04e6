// The measured sections of docs/performance.md. Each prints its text, and resolves to whether all
// that it ran gave right results.
import { attempt } from '../tools/lib/process.js';
import { hosts } from './hosts.js';
import { libraries } from './libraries.js';
import { report, rowNames } from './report.js';
import { print } from './table.js';
import { reportScaling, reportThreadedPeers } from './threads.js';
import { reportWide } from './wide/report.js';

const names = Object.keys(libraries);
const withoutSize = rowNames.filter((row) => row !== 'size');

export async function onHost(name, work) {
  const host = await hosts[name]();
  try {
    return await work(host);
  } finally {
    await host.close?.();
  }
}

async function printScript(path) {
  const { ok, output } = await attempt(process.execPath, [path]);
  print(output);
  return ok;
}

export const sections = {
  node26: () => onHost('node26', (host) => report(host, rowNames, names)),
  node20: () => onHost('node20', (host) => report(host, withoutSize, names)),
  chromium: () => onHost('chromium', (host) => report(host, withoutSize, names)),
  wide: ({ seed }) =>
    onHost('node26', (host) => reportWide(host, names, { filter: /./, seed, isBrief: true })),
  async threads() {
    await onHost('node26', reportScaling);
    return reportThreadedPeers(names);
  },
  async native() {
    // It imports the package, which may not have been built when this file was loaded.
    await (await import('./native.js')).reportNative();
    return true;
  },
  inspector: () => printScript('bench/inspector.js'),
};
