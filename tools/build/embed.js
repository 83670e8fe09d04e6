// Writes bytes as the printable ASCII that web/core/unpack.ts reads. ASCII survives any bundler and
// any page encoding, and as each byte has a fixed spelling, gzip still finds the repeats that
// base64 would scatter.
import { root } from '../lib/paths.js';

const unsafe = '"\'`\\<';
const printable = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).filter(
  (character) => !unsafe.includes(character),
);

/** An expression that gives these bytes. */
function spell(bytes) {
  const [first, second, ...singles] = printable;
  const pairs = [first, second].flatMap((prefix) => singles.map((single) => prefix + single));
  const shortestFirst = [...singles, ...pairs];

  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const commonestFirst = [...counts.keys()].toSorted((a, b) => counts[b] - counts[a]);
  const spellings = Array.from(counts, (_, byte) => shortestFirst[commonestFirst.indexOf(byte)]);
  const text = Array.from(bytes, (byte) => spellings[byte]).join('');
  return `unpack("${text}", ${JSON.stringify(spellings)})`;
}

const moduleGiving = (expression) => `import { joinStreams } from './web/core/streams.js';
  import { unpack } from './web/core/unpack.js';
  export const embeddedBytes = () => ${expression};`;

/** The source of a module like web/core/embedded.d.ts, to be resolved from the project's root. */
export const embedFile = (bytes) => moduleGiving(spell(bytes));

// Node 20, which may run the build, cannot import TypeScript.
async function loadStreams() {
  const { build } = await import('esbuild');
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: ['web/core/streams.ts'],
    bundle: true,
    format: 'esm',
    write: false,
  });
  return import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
}

/** As `embedFile`, for a WebAssembly module. */
export async function embedWasm(module) {
  const { bytes, bounds } = (await loadStreams()).splitStreams(module);
  return moduleGiving(`joinStreams(${spell(bytes)}, ${JSON.stringify(bounds)})`);
}
