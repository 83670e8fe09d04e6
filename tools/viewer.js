// npm run viewer [-- FILE...]    builds the desktop inspector and opens it
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { buildTargets } from './build/cmake.js';
import { main } from './lib/process.js';

await main(async () => {
  const folder = await buildTargets('native', ['treejit-viewer']);
  // npm runs scripts in the package's folder, but file names are the user's.
  const options = { cwd: process.env.INIT_CWD, stdio: 'inherit' };
  process.exitCode =
    spawnSync(join(folder, 'treejit-viewer'), process.argv.slice(2), options).status ?? 1;
});
