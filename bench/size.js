// The gzipped size of what importing the main entry loads. Chunks that load on demand are left out.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../tools/lib/paths.js';

const gzippedKilobytes = (bytes) => gzipSync(bytes, { level: 9 }).length / 1000;

async function bundledKilobytes(entry, options) {
  const { metafile, outputFiles } = await build({
    entryPoints: { main: join(root, entry) },
    outdir: '.',
    bundle: true,
    splitting: true,
    format: 'esm',
    metafile: true,
    write: false,
    ...options,
  });
  const loaded = new Set(['main.js']);
  for (const name of loaded) {
    for (const { path, kind, external } of metafile.outputs[name].imports) {
      if (kind === 'import-statement' && !external) loaded.add(path);
    }
  }
  const contentsOf = (name) => outputFiles.find(({ path }) => path === resolve(name)).contents;
  return [...loaded].reduce((total, name) => total + gzippedKilobytes(contentsOf(name)), 0);
}

export async function mainEntrySizes() {
  return {
    browserBundle: await bundledKilobytes('dist/index.js', { minify: true }),
    nodeScript: await bundledKilobytes('dist/node/index.js', {
      platform: 'node',
      minifyWhitespace: true,
    }),
    wasm: gzippedKilobytes(readFileSync(join(root, 'dist/core.wasm'))),
  };
}
