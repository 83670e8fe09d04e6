// Seeded inputs, and plain double-precision versions of what the rows compute.

/** `count` numbers spread evenly over [low, high). */
export function uniform(count, seed, low = -1, high = 1, Type = Float32Array) {
  let state = Math.imul(seed, 0x9e3779b9);
  const values = new Type(count);
  for (let index = 0; index < count; index++) {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    values[index] = low + ((high - low) * (state >>> 0)) / 2 ** 32;
  }
  return values;
}

export const geluScale = Math.sqrt(2 / Math.PI);
export const geluCubic = 0.044715;

export const gelu = (x) => 0.5 * x * (1 + Math.tanh(geluScale * (x + geluCubic * x ** 3)));

export function softmax(x, width) {
  const result = Float64Array.from(x, Math.exp);
  for (let start = 0; start < x.length; start += width) {
    const row = result.subarray(start, start + width);
    const total = row.reduce((sum, value) => sum + value);
    row.set(row.map((value) => value / total));
  }
  return result;
}

/** `a` has `inner` columns and `b` as many rows. */
export function matmul(a, b, inner) {
  const [rows, columns] = [a.length / inner, b.length / inner];
  const result = new Float64Array(rows * columns);
  for (let i = 0; i < rows; i++) {
    for (let k = 0; k < inner; k++) {
      const factor = a[i * inner + k];
      for (let j = 0; j < columns; j++) result[i * columns + j] += factor * b[k * columns + j];
    }
  }
  return result;
}

export function transpose(x, width) {
  const height = x.length / width;
  return x.map((_, index) => x[(index % height) * width + Math.floor(index / height)]);
}
