// A static web server on 127.0.0.1, for tests and benchmarks.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { entries } from '../../tools/build/entries.js';
import { root } from '../../tools/lib/paths.js';

const contentTypes = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.json': 'application/json',
  '.wasm': 'application/wasm',
};

/** The headers that give a page SharedArrayBuffer and precise timers. */
export const crossOriginIsolation = {
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Embedder-Policy': 'require-corp',
};

const imports = Object.fromEntries(
  Object.keys(entries).map((name) => [
    name === 'index' ? 'treejit' : `treejit/${name}`,
    `/dist/${name}.js`,
  ]),
);

/** The start of a page in which `import('treejit')` gives the checkout's build. */
export const blankPage = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports })}</script>`;

/**
 * Serves `folder`, and before it `routes`: paths mapped to content or to a request handler.
 * Resolves to `{ url, close }`; the URL ends in a slash.
 */
export async function serve({ folder = root, routes = {}, headers = {} } = {}) {
  const server = createServer(async (request, response) => {
    // Parsing also removes `..` from the path.
    const { pathname } = new URL(request.url, 'http://127.0.0.1');
    const route = routes[pathname];
    if (typeof route === 'function') return route(request, response);
    const path = pathname.endsWith('/') ? `${pathname}index.html` : pathname;
    const content = route ?? (await readFile(join(folder, path)).catch(() => undefined));
    const type = contentTypes[extname(path)] ?? 'application/octet-stream';
    response.writeHead(content === undefined ? 404 : 200, { 'Content-Type': type, ...headers });
    return response.end(content);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
