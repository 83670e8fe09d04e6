// Builds the npm package into dist/.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateOps } from '../generate-ops.js';
import { installPackages } from '../lib/packages.js';
import { root } from '../lib/paths.js';
import { step } from '../lib/process.js';
import { bundle, emitTypes } from './bundle.js';
import { buildTargets } from './cmake.js';
import { writeLicenses } from './licenses.js';

/** A `dev` build links in seconds, keeps C++ function names and has no type declarations. */
export async function buildPackage({ dev = false } = {}) {
  await installPackages();
  generateOps();
  const targets = ['core', 'formats', 'gpu'].map((name) => (dev ? `${name}_dev` : name));
  const folder = await buildTargets('wasm', targets);
  await step('Bundling web/ into dist/', async () => {
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    const [core, formats, gpu] = targets.map((target) => join(folder, target));
    const bundledFiles = await bundle({ core, formats, gpu }, { dev });
    if (dev) return;
    await emitTypes();
    await writeLicenses(bundledFiles);
  });
}
