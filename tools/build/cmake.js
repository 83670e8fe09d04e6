// Configures and builds one of the CMake trees under build/.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { debianSource } from '../lib/debian.js';
import { buildFolder, root } from '../lib/paths.js';
import { capture, jobCount, run, step } from '../lib/process.js';
import { digest, unlessDone } from '../lib/stamp.js';
import { activateToolchain } from '../lib/toolchain.js';
import { fontFiles, imgui } from './inspector-sources.js';

export const zlib = {
  path: 'pool/main/z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz',
  sha256: '60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb',
  upstream: 'https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz',
};

const clang = ['-DCMAKE_C_COMPILER=clang', '-DCMAKE_CXX_COMPILER=clang++'];
const configureCommands = {
  wasm: ['emcmake', 'cmake'],
  native: ['cmake', ...clang],
  sanitized: ['cmake', ...clang, '-DTREEJIT_SANITIZE=ON', '-DTREEJIT_TEST_FILTER='],
};

export const treeNames = Object.keys(configureCommands);

/** Resolves to the tree's folder. `definitions` are CMake cache variables. */
export async function configure(tree, definitions = {}) {
  const toolchain = await activateToolchain();
  const folder = join(buildFolder, tree);
  // CMake cannot change compilers or folders in place.
  await unlessDone(join(folder, '.toolchain'), digest(toolchain, root), () =>
    rmSync(folder, { recursive: true, force: true }),
  );
  const [command, ...args] = [
    ...configureCommands[tree],
    `-B${folder}`,
    '-GNinja',
    `-DTREEJIT_ZLIB=${await debianSource(zlib)}`,
    `-DTREEJIT_IMGUI=${await debianSource(imgui)}`,
    `-DTREEJIT_FONTS=${Object.values(await fontFiles()).join(';')}`,
    '-DCMAKE_CXX_COMPILER_LAUNCHER=ccache',
    ...Object.entries(definitions).map(([name, value]) => `-D${name}=${value}`),
  ];
  await unlessDone(join(folder, '.configured'), digest(...args), () =>
    step(`Configuring build/${tree}`, () => capture(command, args)),
  );
  return folder;
}

/** Resolves to the tree's folder, with `targets` (all, if none is given) up to date. */
export async function buildTargets(tree, targets, definitions) {
  const folder = await configure(tree, definitions);
  await step(`Building ${targets.join(', ') || 'everything'} in build/${tree}`, () =>
    run('ninja', ['-C', folder, `-j${jobCount}`, ...targets]),
  );
  return folder;
}
