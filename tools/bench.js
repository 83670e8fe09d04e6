// Times the built package beside its peers.
//   npm run bench [-- ROW...]                       the main rows
//   npm run bench -- --wide [PATTERN...] [--seed N]  the cases of bench/wide whose names match
//   npm run bench -- --write [SECTION...]           measures docs/performance.md again
// The first two take --host node26|node20|chromium|isolated|dawn|webgpu and --library NAME, which can
// be repeated. All take --no-build.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './build/package.js';
import { installPackages } from './lib/packages.js';
import { root } from './lib/paths.js';
import { Failure, main, step } from './lib/process.js';

function choose(what, chosen, known) {
  const unknown = chosen?.find((name) => !known.includes(name));
  if (unknown)
    throw new Failure(`There is no ${what} "${unknown}". Choose from: ${known.join(', ')}.`);
  return chosen?.length > 0 ? chosen : known;
}

await main(async () => {
  const options = {
    host: { type: 'string', multiple: true, default: ['node26'] },
    library: { type: 'string', multiple: true },
    wide: { type: 'boolean' },
    seed: { type: 'string', default: '1' },
    write: { type: 'boolean' },
    'no-build': { type: 'boolean' },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  await installPackages();
  // These need the packages that were just installed.
  const { hosts } = await import('../bench/hosts.js');
  const { libraries } = await import('../bench/libraries.js');
  const { writeSection } = await import('../bench/page.js');
  const { report, rowNames } = await import('../bench/report.js');
  const { onHost, sections } = await import('../bench/sections.js');
  const { takePrinted } = await import('../bench/table.js');
  const { reportScaling, reportThreadedPeers } = await import('../bench/threads.js');
  const { reportWide } = await import('../bench/wide/report.js');

  const chosenSections = values.write ? choose('section', positionals, Object.keys(sections)) : [];
  const rows = values.write || values.wide ? [] : choose('row', positionals, rowNames);
  const names = choose('library', values.library, Object.keys(libraries));
  const hostNames = choose('host', values.host, Object.keys(hosts));
  const seed = Number(values.seed);
  if (!Number.isInteger(seed)) throw new Failure('The seed must be a whole number.');
  if (!values['no-build']) await buildPackage();
  const hasPeers = values.write || names.some((name) => !['treejit', 'plain'].includes(name));
  const timesThreads =
    rows.includes('threads') && hostNames.some((name) => !['dawn', 'webgpu'].includes(name));
  if (hasPeers) await installPackages(join(root, 'bench/peers'));
  const note = (isRight) => {
    if (!isRight) process.exitCode = 1;
  };

  for (const name of chosenSections) {
    note(await step(`Measuring ${name}`, () => sections[name]({ seed })));
    await writeSection(name, takePrinted());
  }
  for (const hostName of values.write ? [] : hostNames) {
    await onHost(hostName, async (host) => {
      if (values.wide) {
        note(await reportWide(host, names, { filter: new RegExp(positionals.join('|')), seed }));
      }
      if (rows.some((row) => !['threads', 'native'].includes(row)))
        note(await report(host, rows, names));
      if (timesThreads && host.hasThreads && names.includes('treejit')) await reportScaling(host);
    });
  }
  if (rows.includes('native') && hostNames.some((name) => name.startsWith('node'))) {
    await sections.native();
  }
  if (timesThreads && hasPeers) note(await reportThreadedPeers(names));
});
