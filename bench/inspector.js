// node bench/inspector.js    the browser inspector's CPU time per frame, under real input
// A frame is all that its animation callback does: layout, drawing and WebGL's calls. Its time is
// the main thread's, from Chromium's trace, so a software GPU or a busy machine adds little.
import { withPage } from '../tests/browser/chromium.js';
import { pageOptions, screenIn } from '../tests/browser/inspector/screen.js';
import { printHeadings, printLine } from './table.js';

const budget = 16;

async function setUp() {
  const tj = await import('treejit');
  const { inspect } = await import('treejit/inspector');
  const loss = (weights, x) => weights.reduce((h, w) => h.mul(w).tanh().add(h), x).sum();
  const weights = Array.from({ length: 500 }, () => tj.ones([8]));
  tj.jit(tj.grad(loss), { name: 'deep' })(weights, tj.ones([8]));
  const leaf = tj.ones([4, 4]);
  const block = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`w${index}`, leaf]));
  const image = tj
    .arange(1024 * 1024)
    .astype('float32')
    .sin()
    .reshape([1024, 1024]);
  document.body.style = 'margin: 0; height: 100vh';
  await inspect(
    { image, blocks: Array.from({ length: 1000 }, () => block) },
    { container: document.body },
  );
}

async function repeat(count, act) {
  for (let index = 0; index < count; index++) await act(index);
}

async function measure(page) {
  const screen = screenIn(page);
  const { mouse } = page;
  const nextFrame = () => page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 20)));
  const sweep = (x) =>
    repeat(12, (step) => mouse.move(x + 3 * step, 500 - 2 * step).then(nextFrame));
  const scroll = (distance) => repeat(12, () => mouse.wheel(0, distance).then(nextFrame));
  const drag = async () => {
    await mouse.move(200, 500);
    await mouse.down();
    await sweep(200);
    await mouse.up();
  };
  printHeadings(['Frames', 'Median', '95th', 'Worst']);
  const row = async (title, act) => {
    const browser = page.context().browser();
    await browser.startTracing(page, { categories: ['devtools.timeline'] });
    await act();
    const { traceEvents } = JSON.parse(await browser.stopTracing());
    const frames = traceEvents.filter(({ name, tdur }) => name === 'FireAnimationFrame' && tdur);
    const times = frames.map(({ tdur }) => tdur / 1000).toSorted((a, b) => a - b);
    const at = (share) => Number(times[Math.floor(share * (times.length - 1))].toFixed(1));
    printLine(title, [times.length, at(0.5), at(0.95), at(1)].map(String));
    if (at(0.95) > budget) process.exitCode = 1;
  };

  await page.evaluate(setUp);
  await screen.click('image');
  await screen.see('Std. dev.');
  await row('1024 × 1024 heat map, hovering', () => sweep(700));
  await screen.click('blocks');
  await screen.press('Shift+ArrowRight');
  await screen.see('w1');
  await row('100,000 leaves unfolded, scrolling', () => scroll(4000));
  await screen.click('Search paths and types');
  await row('100,000 leaves, searching', () =>
    repeat(1, async () => {
      for (const key of '[512].w7') await screen.type(key).then(nextFrame);
      await repeat(8, () => screen.press('Backspace').then(nextFrame));
    }),
  );
  await screen.click('Graph');
  const [nodes] = (await screen.see(/nodes fused/)).text.split(' fused');
  await row(`${nodes}, panning`, drag);
  await screen.type('f');
  await row(`${nodes} all in view, panning`, drag);
  await row(`${nodes}, zooming`, () => scroll(-240));
}

await withPage(measure, { pageOptions });
