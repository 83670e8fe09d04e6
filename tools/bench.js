// npm run bench [-- ROW... --host node26|node20|chromium|isolated|webgpu --library NAME --no-build]
// Times the built package beside its peers. The options can be repeated.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './build/package.js';
import { installPackages } from './lib/packages.js';
import { root } from './lib/paths.js';
import { Failure, main } from './lib/process.js';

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
    'no-build': { type: 'boolean' },
  };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  await installPackages();
  // These need the packages that were just installed.
  const { hosts } = await import('../bench/hosts.js');
  const { libraries } = await import('../bench/libraries.js');
  const { report, rowNames } = await import('../bench/report.js');
  const { reportScaling, reportThreadedPeers } = await import('../bench/threads.js');

  const rows = choose('row', positionals, rowNames);
  const names = choose('library', values.library, Object.keys(libraries));
  const hostNames = choose('host', values.host, Object.keys(hosts));
  if (!values['no-build']) await buildPackage();
  const hasPeers = names.some((name) => !['treejit', 'plain'].includes(name));
  const timesThreads = rows.includes('threads') && hostNames.some((name) => name !== 'webgpu');
  if (hasPeers) await installPackages(join(root, 'bench/peers'));

  for (const hostName of hostNames) {
    const host = await hosts[hostName]();
    const hasOtherRows = rows.some((row) => !['threads', 'native'].includes(row));
    if (hasOtherRows && !(await report(host, rows, names))) process.exitCode = 1;
    if (timesThreads && host.hasThreads && names.includes('treejit')) await reportScaling(host);
    await host.close?.();
  }
  if (rows.includes('native') && hostNames.some((name) => name.startsWith('node'))) {
    await (await import('../bench/native.js')).reportNative();
  }
  if (timesThreads && hasPeers && !(await reportThreadedPeers(names))) process.exitCode = 1;
});
