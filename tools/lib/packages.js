// Installs the npm packages of a folder from its lock file, when that has changed.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { root } from './paths.js';
import { run, step } from './process.js';
import { digest, unlessDone } from './stamp.js';

export function installPackages(folder = root) {
  const lockFile = join(folder, 'package-lock.json');
  // Without scripts, as `prepare` would start the build that is calling this. The other options
  // undo those that an outer `npm pack --dry-run` or `npm install --global` passes down.
  const options = ['--ignore-scripts', '--include=dev', '--no-dry-run', '--no-global'];
  return unlessDone(join(folder, 'node_modules/.installed'), digest(readFileSync(lockFile)), () =>
    step(`Installing the packages of ${relative(root, lockFile)}`, () =>
      run('npm', ['ci', '--prefer-offline', '--no-audit', '--no-fund', ...options], {
        cwd: folder,
      }),
    ),
  );
}
