// Builds the npm package into dist/.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { generateSources } from '../generate.js';
import { installPackages } from '../lib/packages.js';
import { root } from '../lib/paths.js';
import { step } from '../lib/process.js';
import { bundle, emitTypes } from './bundle.js';
import { buildTargets } from './cmake.js';
import { writeLicenses } from './licenses.js';
import { bundlePage } from './page.js';

/**
 * A `dev` build links in seconds, keeps C++ function names and has no type declarations. It has
 * the inspector's viewer and the front page only if `inspector` asks for them.
 */
export async function buildPackage({ dev = false, inspector = !dev } = {}) {
  await installPackages();
  generateSources();
  const names = ['core', 'formats', 'gpu', ...(inspector ? ['inspector'] : [])];
  const targets = names.map((name) => (dev ? `${name}_dev` : name));
  const folder = await buildTargets('wasm', targets);
  await step('Bundling web/ into dist/', async () => {
    rmSync(join(root, 'dist'), { recursive: true, force: true });
    const [core, formats, gpu] = targets.map((target) => join(folder, target));
    const viewer = join(folder, 'inspector', targets.at(-1));
    const modules = { core, formats, gpu, ...(inspector && { 'inspector/viewer': viewer }) };
    const bundledFiles = await bundle(modules, { dev });
    if (inspector) await bundlePage();
    if (dev) return;
    await emitTypes();
    await writeLicenses(bundledFiles);
  });
}
