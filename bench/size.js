// The gzipped size of what a user loads for the main entry.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from '../tools/lib/paths.js';
import { bundleForBrowser } from './hosts.js';

const gzippedKilobytes = (bytes) => gzipSync(bytes, { level: 9 }).length / 1000;

export async function mainEntrySizes() {
  const { outputFiles } = await build({
    entryPoints: [join(root, 'dist/node/index.js')],
    bundle: true,
    format: 'esm',
    platform: 'node',
    minifyWhitespace: true,
    write: false,
  });
  return {
    browserBundle: gzippedKilobytes(await bundleForBrowser(`export * from 'treejit';`)),
    nodeScript: gzippedKilobytes(outputFiles[0].contents),
    wasm: gzippedKilobytes(readFileSync(join(root, 'dist/core.wasm'))),
  };
}
