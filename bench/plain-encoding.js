// Hadamard 4-bit encoding as one would write it for speed in plain JavaScript: in place, in a
// reused buffer, with radix-4 passes and an inlined xorshift generator. Lengths are powers of 4.

function transform(values) {
  for (let gap = 1; gap < values.length; gap *= 4) {
    for (let start = 0; start < values.length; start += 4 * gap) {
      for (let at = start; at < start + gap; at++) {
        const a = values[at];
        const b = values[at + gap];
        const c = values[at + 2 * gap];
        const d = values[at + 3 * gap];
        values[at] = a + b + (c + d);
        values[at + gap] = a - b + (c - d);
        values[at + 2 * gap] = a + b - (c + d);
        values[at + 3 * gap] = a - b - (c - d);
      }
    }
  }
}

function next(state) {
  state ^= state << 13;
  state ^= state >>> 17;
  return state ^ (state << 5);
}

function flipSigns(from, to, seed) {
  const scale = 1 / Math.sqrt(from.length);
  for (let at = 0, bits = seed; at < from.length; at++) {
    if ((at & 31) === 0) bits = next(bits);
    to[at] = from[at] * scale * (1 - 2 * ((bits >>> at) & 1));
  }
}

export function encodePlainly(x, scratch) {
  const seed = (Math.random() * 2 ** 31) | 1;
  flipSigns(x, scratch, seed);
  transform(scratch);
  let [low, high] = [Infinity, -Infinity];
  for (let at = 0; at < scratch.length; at++) {
    const value = scratch[at];
    if (value < low) low = value;
    if (value > high) high = value;
  }
  const words = new Int32Array(Math.ceil(x.length / 7));
  const perUnit = 15 / (high - low);
  for (let word = 0, at = 0, bits = ~seed | 1; word < words.length; word++) {
    let packed = 0;
    for (let shift = 0; shift < 28 && at < scratch.length; shift += 4) {
      bits = next(bits);
      packed |= ((scratch[at++] - low) * perUnit + (bits >>> 8) / 2 ** 24) << shift;
    }
    words[word] = packed;
  }
  return { words, low, high, seed };
}

export function decodePlainly({ words, low, high, seed }, x) {
  const step = (high - low) / 15;
  for (let word = 0, at = 0; word < words.length; word++) {
    for (let shift = 0; shift < 28 && at < x.length; shift += 4) {
      x[at++] = ((words[word] >> shift) & 15) * step + low;
    }
  }
  transform(x);
  flipSigns(x, x, seed);
  return x;
}
