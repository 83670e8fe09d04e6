// Where rows run. Each host's `call(job, library, argument, threads = 1)` does a job of jobs.js in a
// fresh process.
import { join } from 'node:path';
import { build } from 'esbuild';
import { launchChromium, visit } from '../tests/browser/chromium.js';
import { crossOriginIsolation, serve } from '../tests/browser/server.js';
import { installPackages } from '../tools/lib/packages.js';
import { root } from '../tools/lib/paths.js';
import { attempt, capture } from '../tools/lib/process.js';
import { installSystemPackages } from '../tools/lib/system.js';
import { environment } from '../tools/lib/toolchain.js';
import { libraries } from './libraries.js';

/** The minified browser bundle of `contents`, a module whose imports are relative to bench/. */
async function bundleForBrowser(contents) {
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

async function nodeHost(environmentName, flags = []) {
  const node = join(await environment(environmentName), 'bin/node');
  async function timeScript(...args) {
    const { ok, output } = await attempt(node, [...flags, ...args]);
    if (!ok) throw new Error(/^\w*Error.*/m.exec(output)?.[0] ?? output);
    return JSON.parse(output.trim().split('\n').at(-1));
  }
  return {
    title: `Node ${(await capture(node, ['--version'])).trim()}`,
    hasThreads: true,
    evaluate: (work) => timeScript('-e', `(${work})().then((x) => console.log(JSON.stringify(x)))`),
    call: (job, name, argument, threads = 1) =>
      timeScript('bench/child.js', job, name, JSON.stringify(argument), String(threads)),
    timeStartUp: (name) => timeScript('bench/start-up.js', name),
  };
}

// Chromium's own choice of adapter is hardware, if there is any.
const hardwareFlags = ['--enable-gpu', '--enable-unsafe-webgpu', '--enable-features=Vulkan'];

// The rows that a GPU can run, and the wanted ratio to jax-js on each.
const gpuTargets = { call: 2, leaves: 2, gelu: 2, softmax: 2, matmul: 1, ragged: 2, sgd: 2 };

async function describeAdapter() {
  // The first requests fail while Chromium falls back from a driver that it cannot use.
  let info;
  for (let tries = 0; !info && tries < 20; tries++) {
    if (tries > 0) await new Promise((resolve) => setTimeout(resolve, 250));
    info = (await navigator.gpu.requestAdapter())?.info;
  }
  if (!info) throw new Error('There is no WebGPU adapter.');
  const name = info.device || `${info.vendor} ${info.architecture}`;
  return info.isFallbackAdapter
    ? `${name}, a SOFTWARE adapter whose times say nothing of a GPU`
    : name;
}

async function dawnHost() {
  await installPackages(join(root, 'tests/gpu'));
  const { title, call, evaluate } = await nodeHost('toolchain', ['--import', './bench/dawn.js']);
  return { title: `${title} with Dawn on ${await evaluate(describeAdapter)}`, call, gpuTargets };
}

async function chromiumHost({ onGpu = false, isIsolated = false } = {}) {
  await installSystemPackages(['chromium']);
  const routes = { '/': '<!doctype html><meta charset="utf-8">' };
  const server = await serve({ routes, headers: isIsolated ? crossOriginIsolation : {} });
  const browser = await launchChromium(onGpu ? hardwareFlags : undefined);
  const adapter =
    onGpu && (await visit(browser, server.url, (page) => page.evaluate(describeAdapter)));
  return {
    title: `Chromium ${browser.version()}${onGpu ? ` with WebGPU on ${adapter}` : ''}${isIsolated ? ', cross-origin isolated' : ''}`,
    hasThreads: isIsolated,
    gpuTargets: onGpu ? gpuTargets : undefined,
    async call(job, name, argument, threads = 1) {
      routes[`/${name}.js`] ??= await bundleForBrowser(`
        import { load } from './${libraries[name][onGpu ? 'gpuAdapter' : 'adapter']}';
        import { jobs } from './jobs.js';
        export const call = async (job, argument, threads) =>
          jobs[job]('${name}', await load(threads), argument);`);
      // Each page has a context, and so a renderer process, of its own.
      return visit(browser, server.url, (page) =>
        page.evaluate(
          async ([name, ...args]) => (await import(`/${name}.js`)).call(...args),
          [name, job, argument, threads],
        ),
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
  isolated: () => chromiumHost({ isIsolated: true }),
  dawn: dawnHost,
  webgpu: () => chromiumHost({ onGpu: true }),
};
