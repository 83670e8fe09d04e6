// Drives the system's Chromium, headless, with WebGL and WebGPU on its software renderer.
import { chromium } from 'playwright-core';
import { findChromium } from '../../tools/lib/system.js';
import { blankPage, serve } from './server.js';

const softwareFlags = [
  '--enable-unsafe-webgpu',
  '--enable-unsafe-swiftshader',
  '--use-webgpu-adapter=swiftshader',
];

export function launchChromium(graphicsFlags = softwareFlags) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error('Chromium is not on PATH. Run `npm test` to get it.');
  const args = ['--disable-quic', ...graphicsFlags];
  return chromium.launch({ executablePath, args });
}

/**
 * Resolves to what `use` gives for a Playwright page at `url`. An uncaught error in the page
 * rejects at once. `pageOptions` are those of Playwright's `newPage`.
 */
export async function visit(browser, url, use, pageOptions) {
  const page = await browser.newPage(pageOptions);
  try {
    return await new Promise((resolve, reject) => {
      page.on('pageerror', reject);
      page
        .goto(url)
        .then(() => use(page))
        .then(resolve, reject);
    });
  } finally {
    await page.close();
  }
}

/**
 * Calls `use` with a blank page on a server of the checkout, in a browser of its own:
 * `withPage((page) => page.evaluate(async () => (await import('treejit')).ones([2]).toArray()))`.
 * `path` opens another page, and the other options are those of `serve` and `visit`.
 */
export async function withPage(use, { path = 'blank.html', routes, pageOptions, ...rest } = {}) {
  const browser = await launchChromium();
  const server = await serve({ ...rest, routes: { '/blank.html': blankPage, ...routes } });
  try {
    return await visit(browser, server.url + path, use, pageOptions);
  } finally {
    server.close();
    await browser.close();
  }
}
