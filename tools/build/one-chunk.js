// Node takes about half a millisecond to load each file, and esbuild makes a chunk for every set of
// entries that shares code. When all entries, dynamic ones too, import the main one, it is one chunk.
import { join, relative } from 'node:path';
import { root } from '../lib/paths.js';

export const importMain = `import './web/index.ts'; import './web/core/bytes.js';`;

export const mainInOneChunk = {
  name: 'main-in-one-chunk',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import') return undefined;
      const target = path.startsWith('.') ? `./${relative(root, join(resolveDir, path))}` : path;
      return { path: target, namespace: 'lazy' };
    });
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
      contents: `${importMain} export * from ${JSON.stringify(path)};`,
      resolveDir: root,
    }));
  },
};
