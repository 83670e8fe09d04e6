// What the front page's examples import as 'examples': the programs in examples/, and their data.
export { fitAmplitudes, report } from '../examples/amplitude/fit.js';
export { trainClassifier } from '../examples/digits/train.js';

// tools/build/page.js wrote every label, and then every image.
export async function loadDigits() {
  const { body } = await fetch(new URL('digits.bin', import.meta.url));
  const unpacked = new Response(body.pipeThrough(new DecompressionStream('gzip')));
  const bytes = new Uint8Array(await unpacked.arrayBuffer());
  const count = bytes.length / (1 + 28 * 28);
  return { labels: bytes.subarray(0, count), pixels: bytes.subarray(count) };
}
