// Where rows run. Each host's `time(library, row)` uses a fresh process and resolves to milliseconds.
import { join } from 'node:path';
import { build } from 'esbuild';
import { launchChromium, visit } from '../tests/browser/chromium.js';
import { serve } from '../tests/browser/server.js';
import { root } from '../tools/lib/paths.js';
import { attempt, capture } from '../tools/lib/process.js';
import { installSystemPackages } from '../tools/lib/system.js';
import { environment } from '../tools/lib/toolchain.js';
import { libraries } from './libraries.js';

/** The minified browser bundle of `contents`, a module whose imports are relative to bench/. */
export async function bundleForBrowser(contents) {
  const stdin = { contents, resolveDir: join(root, 'bench') };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    charset: 'utf8',
    format: 'esm',
    write: false,
    logLevel: 'error',
  });
  return outputFiles[0].contents;
}

async function nodeHost(environmentName) {
  const node = join(await environment(environmentName), 'bin/node');
  async function timeScript(...args) {
    const { ok, output } = await attempt(node, args);
    if (!ok) throw new Error(/^\w*Error.*/m.exec(output)?.[0] ?? output);
    return Number(output.trim().split('\n').at(-1));
  }
  return {
    title: `Node ${(await capture(node, ['--version'])).trim()}`,
    time: (name, row) => timeScript('bench/child.js', name, row),
    timeStartUp: (name) => timeScript('bench/start-up.js', name),
  };
}

async function chromiumHost() {
  await installSystemPackages(['chromium']);
  const routes = { '/': '<!doctype html><meta charset="utf-8">' };
  // The page is not cross-origin isolated, which keeps every library on one thread.
  const server = await serve({ routes });
  const browser = await launchChromium();
  return {
    title: `Chromium ${browser.version()}`,
    async time(name, row) {
      routes[`/${name}.js`] ??= await bundleForBrowser(`
        import { load } from './${libraries[name].adapter}';
        import { measure } from './measure.js';
        import { rows } from './rows/index.js';
        export const time = async (row) => measure(rows[row], '${name}', await load());`);
      // Each page has a context, and so a renderer process, of its own.
      return visit(browser, server.url, (page) =>
        page.evaluate(async ([name, row]) => (await import(`/${name}.js`)).time(row), [name, row]),
      );
    },
    async close() {
      server.close();
      await browser.close();
    },
  };
}

export const hosts = {
  node26: () => nodeHost('toolchain'),
  node20: () => nodeHost('node20'),
  chromium: chromiumHost,
};
