// Operands from their descriptions: '[kind ]size,size,...'.
//
// A size is a number, '~500' for one within a fifth of 500 that the seed chooses, or a letter that
// follows from the case's element count n: n/3 is t, n/4 is q, r * c and i * j * k are about n.
// The kinds are 'positive', 'bool' and 'below:SIZE' for indices; others take the case's dtype.
import { uniform } from '../reference.js';

const arrayTypes = { float32: Float32Array, float64: Float64Array, int32: Int32Array };

function near(size, seed) {
  const draw = uniform(3, Math.imul(seed + 1, 7919) + Math.round(size * 64), 0.8, 1.2)[2];
  return Math.max(2, Math.round(size * draw));
}

function sizeOf(text, n, seed) {
  const [root, cubeRoot] = [Math.sqrt(n), Math.cbrt(n)];
  const letters = { n, t: n / 3, q: n / 4, r: root, c: root + 0.1 };
  Object.assign(letters, { i: cubeRoot, j: cubeRoot + 0.1, k: cubeRoot + 0.2 });
  if (text in letters) return near(letters[text], seed);
  return text.startsWith('~') ? near(Number(text.slice(1)), seed) : Number(text);
}

// Long operands share their numbers, which take longer to draw than most cases take to run.
const drawn = new Map();
function draw(count, seed, low, high, Type) {
  const key = [seed, low, high, Type.name].join();
  if (!(drawn.get(key)?.length >= count)) drawn.set(key, uniform(count, seed, low, high, Type));
  return drawn.get(key).subarray(0, count);
}

/** Each operand as `{ data, shape }`. A bool's data is a Uint8Array. */
export function makeOperands({ operands, dtype, n }, seed) {
  return operands.map((text, index) => {
    const [sizes, kind = ''] = text.split(' ').toReversed();
    const shape = sizes.split(',').map((size) => sizeOf(size, n, seed));
    const count = shape.reduce((product, size) => product * size);
    let range = [kind === 'positive' ? 0.1 : -2, 2, arrayTypes[dtype]];
    if (dtype === 'int32') range = [1, 200, Int32Array];
    if (kind === 'bool') range = [0, 2, Uint8Array];
    if (kind.startsWith('below:')) range = [0, sizeOf(kind.slice(6), n, seed), Int32Array];
    return { data: draw(count, seed * 8 + index, ...range), shape };
  });
}
