// Node takes about half a millisecond to load each file, and esbuild makes a chunk for every set of
// entries that shares code. When all entries, dynamic ones too, import the main one, it is one chunk.
import { join, relative } from 'node:path';
import { root } from '../lib/paths.js';

export const importMain = `import './web/index.ts';`;

export const mainInOneChunk = {
  name: 'main-in-one-chunk',
  setup(build) {
    build.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: join(resolveDir, path), namespace: 'lazy' } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `${importMain} export * from ${JSON.stringify(`./${relative(root, path)}`)};`,
      resolveDir: root,
    }));
  },
};
