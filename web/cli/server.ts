// A web server for this machine alone, which serves only what it is told to.
import { once } from 'node:events';
import { open, readdir } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';

export type Resource = { readonly file: string } | { readonly text: string };
/** By the path of their URL. */
export type Resources = ReadonlyMap<string, Resource>;

const contentTypes: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.bin': 'application/octet-stream',
  '.ttf': 'font/ttf',
};

/** The files for browsers directly in a folder, under a prefix that ends in a slash. */
export async function assetsIn(folder: string, prefix: string): Promise<[string, Resource][]> {
  const names = (await readdir(folder)).filter((name) => extname(name) in contentTypes);
  return names.map((name) => [prefix + name, { file: join(folder, name) }]);
}

async function respond(
  resources: Resources,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const refuse = (status: number): void => void response.writeHead(status).end();
  // Another site could point its own name at this address, and so read the answers.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? '')) return refuse(403);
  if (request.method !== 'GET' && request.method !== 'HEAD') return refuse(405);
  const path = request.url!.split('?')[0]!.replace(/^\/$/, '/index.html');
  const resource = resources.get(path);
  if (!resource) return refuse(404);
  const headers = {
    'Content-Type': contentTypes[extname(path)] ?? 'application/octet-stream',
    'Cache-Control': 'no-cache',
    'X-Content-Type-Options': 'nosniff',
    // These two also give the page precise timers.
    'Cross-Origin-Opener-Policy': 'same-origin',
    'Cross-Origin-Embedder-Policy': 'require-corp',
    'Cross-Origin-Resource-Policy': 'same-origin',
  };
  if ('text' in resource) return void response.writeHead(200, headers).end(resource.text);
  const file = await open(resource.file).catch(() => undefined);
  if (!file) return refuse(404);
  await pipeline(file.createReadStream(), response.writeHead(200, headers));
}

/** Resolves to the server's URL. Port 0 is any free one. */
export async function serve(resources: Resources, port: number): Promise<string> {
  const server = createServer((request, response) => {
    respond(resources, request, response).catch(() => response.destroy());
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code !== 'EADDRINUSE') throw error;
      throw Object.assign(new Error(`port ${port} is in use. Choose another with --port.`), {
        code: error.code,
      });
    },
  );
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
}
