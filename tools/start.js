// npm start [-- --port N]    builds, runs the first example, and serves the front page
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { buildPackage } from './build/package.js';
import { buildFolder, root } from './lib/paths.js';
import { Failure, main, run, step } from './lib/process.js';

const usualPort = 8080;

/** The `treejit` command's server, which the package does not export. */
async function loadServer() {
  const { build } = await import('esbuild');
  const outfile = join(buildFolder, 'server.js');
  await build({ entryPoints: [join(root, 'web/cli/server.ts')], outfile, format: 'esm' });
  return import(pathToFileURL(outfile));
}

await main(async () => {
  const { port = process.env.PORT } = parseArgs({ options: { port: { type: 'string' } } }).values;
  await buildPackage();
  await step('Running examples/first-steps.js', () =>
    run(process.execPath, ['examples/first-steps.js'], { stdio: 'inherit' }),
  );
  const { assetsIn, serve } = await loadServer();
  const folders = ['/dist/', '/dist/page/', '/site/'].map((path) =>
    assetsIn(join(root, path), path),
  );
  const resources = new Map((await Promise.all(folders)).flat());
  resources.set('/index.html', { file: join(root, 'index.html') });
  const url = await serve(resources, Number(port ?? usualPort)).catch((error) => {
    if (port === undefined && error.code === 'EADDRINUSE') return serve(resources, 0);
    throw new Failure(error.message);
  });
  console.log(`treejit is at ${url} (Ctrl+C stops it)`);
});
