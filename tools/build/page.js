// Bundles the front page's code and fonts into dist/page/, which the npm package leaves out.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from '../lib/paths.js';
import { Failure } from '../lib/process.js';
import { fontFiles } from './inspector-sources.js';

// The examples are shown and run as they are written.
const examplesAsText = {
  name: 'examples-as-text',
  setup(build) {
    build.onLoad({ filter: /site[\\/]examples[\\/]/ }, ({ path }) => ({
      contents: readFileSync(path),
      loader: 'text',
    }));
  },
};

async function packDigits(path) {
  const { labels, pixels } = (await import('../../examples/digits/load.js')).loadDigits();
  writeFileSync(path, gzipSync(Buffer.concat([labels, pixels])));
}

export async function bundlePage() {
  const { build } = await import('esbuild');
  await build({
    absWorkingDir: root,
    entryPoints: ['site/main.js', 'site/programs.js'],
    outdir: join(root, 'dist/page'),
    bundle: true,
    format: 'esm',
    target: 'es2022',
    minify: true,
    // The inspector lists jitted functions by name.
    keepNames: true,
    // The page's import map supplies these, so that the examples and the inspector share one core.
    external: ['treejit', 'treejit/*'],
    plugins: [examplesAsText],
    logLevel: 'warning',
  }).catch(() => {
    throw new Failure('Bundling the front page failed.');
  });
  await packDigits(join(root, 'dist/page/digits.bin'));
  const fonts = await fontFiles();
  for (const name of ['sans', 'bold', 'mono'])
    copyFileSync(fonts[name], join(root, `dist/page/${name}.ttf`));
}
