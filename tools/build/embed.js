// Writes bytes as the printable ASCII that web/core/bytes.ts reads. ASCII survives any bundler and
// any page encoding, and as each byte has a fixed spelling, gzip still finds the repeats that
// base64 would scatter.
const unsafe = '"\'`\\<';
const printable = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).filter(
  (character) => !unsafe.includes(character),
);

/** The source of a module that exports `text`, and the `spellings` of the 256 byte values. */
export function embed(bytes) {
  const [first, second, ...singles] = printable;
  const pairs = [first, second].flatMap((prefix) => singles.map((single) => prefix + single));
  const shortestFirst = [...singles, ...pairs];

  const counts = new Uint32Array(256);
  for (const byte of bytes) counts[byte]++;
  const commonestFirst = [...counts.keys()].toSorted((a, b) => counts[b] - counts[a]);
  const spellings = Array.from(counts, (_, byte) => shortestFirst[commonestFirst.indexOf(byte)]);
  const text = Array.from(bytes, (byte) => spellings[byte]).join('');
  return `export const spellings = ${JSON.stringify(spellings)};\nexport const text = "${text}";`;
}
