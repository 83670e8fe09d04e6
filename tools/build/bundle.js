// Bundles web/ twice: into dist/ for browsers and bundlers, and into dist/node/ for Node. Within
// each, all entries share their common code, and so one core and one Tensor class.
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { root } from '../lib/paths.js';
import { capture, Failure } from '../lib/process.js';
import { embedFile, embedWasm } from './embed.js';
import { entries } from './entries.js';
import { fontFiles } from './inspector-sources.js';
import { minifyMain } from './minify.js';
import { importMain, mainInOneChunk } from './one-chunk.js';

const dist = join(root, 'dist');
const supplyCore = `import { coreBytes } from './web/core/bytes.js';
  import { offerCore } from './web/core/index.js';
  offerCore(coreBytes);`;

// Supplies the modules that have no source file: the entries' wrappers and Emscripten's output.
function generatedModules(modules, prelude = '') {
  const generate = (name) => {
    const output = modules[dirname(name)];
    if (name.endsWith('/embedded.js')) return embedWasm(readFileSync(`${output}.wasm`));
    if (name.endsWith('/glue.js')) {
      return `export function createCore(Module) {${readFileSync(`${output}.js`)}\nreturn Module;}`;
    }
    const entry = name.slice('entry:'.length);
    return `${prelude} ${entry === 'manual' ? '' : supplyCore} export * from './${entries[entry]}';`;
  };
  return {
    name: 'generated',
    setup(build) {
      const generated = ({ path }) => ({ path, namespace: 'generated' });
      build.onResolve({ filter: /^entry:/ }, generated);
      build.onResolve({ filter: /^\.\/(glue|embedded)\.js$/ }, ({ path, resolveDir }) => {
        const folder = relative(join(root, 'web'), resolveDir);
        return folder in modules ? generated({ path: join(folder, path) }) : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'generated' }, async ({ path }) => ({
        contents: await generate(path),
        resolveDir: root,
      }));
    },
  };
}

// `font:NAME` is one of the inspector's fonts.
const fonts = {
  name: 'fonts',
  setup(build) {
    build.onResolve({ filter: /^font:/ }, ({ path }) => ({ path, namespace: 'font' }));
    build.onLoad({ filter: /./, namespace: 'font' }, async ({ path }) => ({
      contents: embedFile(readFileSync((await fontFiles())[path.slice('font:'.length)])),
      resolveDir: root,
    }));
  },
};

// `script:NAME` is web/parallel/NAME.ts as the text of a worker's script, for any host.
function workerScripts(bundleScript) {
  return {
    name: 'worker-scripts',
    setup(build) {
      build.onResolve({ filter: /^script:/ }, ({ path }) => ({ path, namespace: 'script' }));
      build.onLoad({ filter: /./, namespace: 'script' }, async ({ path }) => {
        const text = await bundleScript(`web/parallel/${path.slice('script:'.length)}.ts`);
        return { contents: `export const script = ${JSON.stringify(text)};` };
      });
    },
  };
}

// In the build for Node, NAME.node.ts takes the place of NAME.ts.
const nodeVariants = {
  name: 'node-variants',
  setup(build) {
    build.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const variant = join(resolveDir, path.replace(/js$/, 'node.ts'));
      return existsSync(variant) ? { path: variant } : undefined;
    });
  },
};

/**
 * `modules` maps folders of web/ to Emscripten's output for them, without an extension. Resolves to
 * the files that went in.
 */
export async function bundle(modules, { dev }) {
  const { build } = await import('esbuild');
  const common = {
    absWorkingDir: root,
    entryPoints: Object.keys(entries).map((name) => ({ in: `entry:${name}`, out: name })),
    // Beside the entries, so that a path relative to `import.meta.url` holds in any chunk.
    chunkNames: 'chunk-[hash]',
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2022',
    // Names stay, for the sake of stack traces and `console.log`.
    minifyWhitespace: !dev,
    minifySyntax: !dev,
    logLevel: 'warning',
    metafile: true,
  };
  const generated = generatedModules(modules);
  const scripts = workerScripts(async (source) => {
    const { outputFiles } = await build({
      ...common,
      entryPoints: [source],
      splitting: false,
      format: 'iife',
      minifyIdentifiers: !dev,
      write: false,
      plugins: [generated, scripts],
    });
    return outputFiles[0].text;
  });
  const forBrowsers = {
    outdir: 'dist',
    platform: 'browser',
    plugins: [generated, scripts, fonts],
    external: 'inspector/viewer' in modules ? [] : ['./viewer/index.js'],
  };
  const forNode = {
    entryPoints: [...common.entryPoints, { in: 'web/cli/main.ts', out: 'cli' }],
    outdir: 'dist/node',
    platform: 'node',
    plugins: [mainInOneChunk, generatedModules(modules, importMain), scripts, nodeVariants],
  };
  const results = await Promise.all([
    build({ ...common, ...forBrowsers }),
    build({ ...common, ...forNode }),
  ]).catch(() => {
    throw new Failure('Bundling failed.');
  });
  if (!dev) await minifyMain(results[1].metafile);
  copyFileSync(`${modules.core}.wasm`, join(dist, 'core.wasm'));
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

export async function emitTypes() {
  await capture('tsc', ['--project', 'tsconfig.json', '--noEmit', 'false']);
  // The declarations use Symbol.dispose, whatever libraries a user's project has chosen.
  const libraries = '/// <reference lib="esnext.disposable" />';
  for (const [name, source] of Object.entries(entries)) {
    const declarations = source.replace(/^web/, './types').replace(/ts$/, 'js');
    writeFileSync(join(dist, `${name}.d.ts`), `${libraries}\nexport * from '${declarations}';\n`);
  }
}
