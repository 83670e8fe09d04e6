import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { checkpoint } from '../../fixtures/checkpoint.js';
import { captureFixture, saved, treejit, withInspectCommand } from '../../fixtures/command.js';
import { eventually, exploreCheckpoint, readCapture } from '../../fixtures/scenarios.js';
import { launchChromium, visit } from '../chromium.js';
import { blankPage, serve } from '../server.js';
import { dropFile, pageOptions, screenIn } from './screen.js';

let browser;
let server;
before(async () => {
  browser = await launchChromium();
  server = await serve({
    routes: { '/host.html': `${blankPage}<input><div id="box" style="height: 600px"></div>` },
  });
});
after(() => {
  server.close();
  return browser.close();
});

const open = (url, use, options) =>
  visit(browser, url, (page) => use(screenIn(page), page), { ...pageOptions, ...options });

test('`treejit inspect` opens a checkpoint, sharply on a dense screen', () =>
  withInspectCommand([saved('model.safetensors', checkpoint)], (url) =>
    open(
      url,
      async (screen, page) => {
        await exploreCheckpoint(screen);
        assert.equal(await page.locator('canvas').evaluate((canvas) => canvas.width), 1500);
      },
      { deviceScaleFactor: 1.5, viewport: { width: 1000, height: 600 } },
    ),
  ));

test('`treejit inspect` opens a version 1 capture, and then dropped files', () =>
  withInspectCommand([captureFixture], (url) =>
    open(url, async (screen, page) => {
      await readCapture(screen);
      await dropFile(page, 'bad.json', '{"a": 1,}');
      await screen.see('Cannot open bad.json');
      await dropFile(page, 'log.jsonl', '\uFEFF{"größe": 1}\r\n{"größe": [1, 2], "tab\\t": 3}\r\n');
      await screen.see('tab\\t');
      await screen.seeNo('Cannot open bad.json');

      await page.evaluate(() => navigator.clipboard.writeText('größe"][1'));
      await screen.click('Search paths and types');
      await screen.press('Control+V');
      await screen.see(/^1 match/);
    }),
  ));

test('`inspect()` follows a page live, leaves its keys alone, idles, saves and closes', () =>
  open(`${server.url}host.html`, async (screen, page) => {
    await page.evaluate(async () => {
      const tj = await import('treejit');
      const { inspect } = await import('treejit/inspector');
      const scale = tj.jit(function scale(x, factor) {
        return x.mul(factor);
      });
      window.call = (factor) => scale(tj.ones([3]), factor).toArray();
      window.call(2);
      window.call(3);
      window.inspector = await inspect(undefined, { container: document.querySelector('#box') });
      window.inspect = inspect;
    });
    await screen.see('args[1] changed from 2 to 3');
    await page.evaluate(() => window.call(5));
    await screen.see('Why trace #3');

    await page.click('input');
    await screen.type('1ab');
    await screen.press('Backspace');
    assert.equal(await page.inputValue('input'), '1a');
    await screen.see('Why trace #3');

    const framesInAWhile = () =>
      new Promise((resolve) => {
        let count = 0;
        const request = requestAnimationFrame;
        window.requestAnimationFrame = (callback) => (count++, request(callback));
        setTimeout(() => resolve(count), 600);
      });
    await eventually(
      async () => (await page.evaluate(framesInAWhile)) === 0,
      () => 'It never stops drawing.',
    );

    assert.ok(
      await page.evaluate(async () => (await window.inspect({ kept: 1 })) === window.inspector),
    );
    const [download] = await Promise.all([page.waitForEvent('download'), screen.click('Save')]);
    assert.match(
      treejit('show', await download.path()).stdout,
      /scale: 3 calls, 3 traces[^]*kept: 1/,
    );

    await page.evaluate(() => window.inspector.close());
    assert.equal(await page.locator('canvas').count(), 0);
    await page.evaluate(() => window.inspect().then(() => {}));
    await screen.see('Why trace #3');
    await screen.click('Close');
    await page.waitForSelector('canvas', { state: 'detached' });
  }));

test('the front page opens on a retrace and its cure, and runs every example and an edit', () =>
  open(server.url, async (screen, page) => {
    await screen.see('args[1].rate changed from 0.5 to 0.25');
    await screen.see(/tj\.scalar/);
    await screen.see('4 calls · 1 trace');
    for (const [index, sight] of [
      'pinned',
      'Kernel IR',
      '3 NaN',
      '4 differences',
      'Heap',
    ].entries()) {
      await page.waitForSelector('#run:enabled');
      await page.selectOption('#examples', { index: index + 1 });
      await screen.see(sight);
      await page.waitForSelector('#run:enabled');
      assert.deepEqual(await page.locator('#output .error').allTextContents(), []);
    }
    await page.selectOption('#examples', 'An amplitude fit');
    await page.waitForSelector('#output img');
    await page.waitForSelector('#run:enabled');
    await page.selectOption('#examples', 'A digit classifier');
    await page.waitForSelector('#output :text("Epoch 4 of 4")', { timeout: 90_000 });
    await page.waitForSelector('#run:enabled');
    await page.click('.cm-content');
    await screen.press('Control+A');
    await page.keyboard.insertText(`console.log('<b>', 6 * 7); throw new Error('mine');`);
    await page.click('#run');
    await page.waitForSelector('#output .error');
    assert.deepEqual(await page.locator('#output div').allTextContents(), [
      '<b> 42',
      'Error: mine',
    ]);
  }));
