// treejit inspect [FILE]
import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { requireFile } from './files.js';
import { assetsIn, serve } from './server.js';

const page = `<!doctype html>
<html lang="en" style="height: 100%">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>treejit</title>
<body style="height: 100%; margin: 0"><script type="module" src="start.js"></script></body>
</html>`;

const script = (name: string | undefined): string => `
import { inspect } from './inspector.js';
const name = ${JSON.stringify(name)};
const inspector = await inspect(undefined, { container: document.body, live: false });
inspector.focus();
if (name !== undefined) {
  document.title = name + ' – treejit';
  await inspector.open(new URL('file', location.href), name);
}`;

function openBrowser(url: string): void {
  const openers: Record<string, string> = { darwin: 'open', win32: 'explorer' };
  spawn(openers[process.platform] ?? 'xdg-open', [url], { stdio: 'ignore', detached: true })
    .on('error', () => console.error('No browser could be started: open that address yourself.'))
    .unref();
}

export async function inspectCommand(
  path: string | undefined,
  port: number,
  opens: boolean,
): Promise<void> {
  const resources = new Map(await assetsIn(fileURLToPath(new URL('..', import.meta.url)), '/'));
  resources.set('/index.html', { text: page });
  resources.set('/start.js', { text: script(path && basename(path)) });
  if (path !== undefined) {
    await requireFile(path);
    resources.set('/file', { file: path });
  }
  const url = await serve(resources, port);
  console.log(`The inspector is at ${url} (Ctrl+C stops it)`);
  if (opens) openBrowser(url);
}
