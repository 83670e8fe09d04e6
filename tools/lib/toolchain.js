// Installs the compilers and libraries from conda-forge into the per-user cache. Each environment
// is named by a hash of its package list, so changing a list makes a new one.
import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { root, userCache } from './paths.js';
import { Failure, findProgram, run, step } from './process.js';
import { digest, unlessDone } from './stamp.js';

const environments = {
  toolchain: [
    'emscripten=4.0.9',
    'clangxx=21',
    'clang-tools=21',
    'compiler-rt=21',
    'lld=21',
    'nodejs=26',
    'cmake',
    'ninja',
    'ccache',
    'catch2=3',
    'libhwy=1',
    'nlohmann_json=3',
    'glfw=3',
    'libgl-devel',
    'wgpu-native=27',
    'webgpu-headers',
    'mpich',
    'font-ttf-source-code-pro',
  ],
  // The emscripten package pins a binaryen that lacks options which Emscripten itself passes.
  binaryen: ['binaryen=121'],
  // From 22 on, clang-tidy skips system headers, which makes it three times as fast.
  tidy: ['clang-tools=22', 'clang-22=22'],
  // The inspector's.
  fonts: [
    'font-ttf-ibm-plex-sans=1',
    'font-ttf-source-code-pro=2',
    'font-ttf-dejavu=2',
    'font-ttf-noto-emoji=2.034',
  ],
  // The oldest Node that the package supports.
  node20: ['nodejs=20'],
  // Only for regenerating the conformance table's expected values.
  conformance: ['python', 'numpy=2', 'scipy', 'jax', 'jaxlib=*=cpu*'],
};

/** Resolves to the folder of the environment `name`, which is created on first use. */
export async function environment(name) {
  const packages = environments[name];
  const key = digest(...packages);
  const prefix = join(userCache, `${name}-${key}`);
  await unlessDone(join(prefix, '.complete'), key, () =>
    step(`Installing ${name} into ${prefix} (once)`, () => {
      const manager = findProgram('micromamba', 'mamba', 'conda') ?? process.env.MAMBA_EXE;
      if (!manager) {
        throw new Failure(
          'The build takes its compilers from conda-forge, and needs micromamba, mamba or conda ' +
            'on PATH. See https://mamba.readthedocs.io for how to install micromamba.',
        );
      }
      rmSync(prefix, { recursive: true, force: true });
      const channel = ['--override-channels', '--channel', 'conda-forge'];
      return run(manager, ['create', '--yes', '--prefix', prefix, ...channel, ...packages]);
    }),
  );
  return prefix;
}

/** Puts the toolchain into this process's environment, for every program that it starts. */
export async function activateToolchain() {
  const prefix = await environment('toolchain');
  const folders = [join(prefix, 'bin'), join(root, 'node_modules/.bin')];
  Object.assign(process.env, {
    PATH: [...folders, process.env.PATH].join(delimiter),
    TREEJIT_TOOLCHAIN: prefix,
    TREEJIT_CACHE: userCache,
    EM_BINARYEN_ROOT: await environment('binaryen'),
    // Paths are hashed relative to the checkout, so that all checkouts share one compiler cache.
    CCACHE_DIR: join(userCache, 'ccache'),
    CCACHE_BASEDIR: root,
    CCACHE_NOHASHDIR: '1',
    CCACHE_DEPEND: '1',
    CCACHE_SLOPPINESS: 'pch_defines,time_macros,include_file_mtime,include_file_ctime',
  });
  return prefix;
}
