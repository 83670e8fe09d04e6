// A small deterministic generator, so that a failing case can be run again from its seed.
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  const unit = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
  const below = (count) => Math.floor(unit() * count);
  return {
    unit,
    below,
    chance: (probability) => unit() < probability,
    pick: (items) => items[below(items.length)],
    shuffled: (items) =>
      items
        .map((item) => [unit(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item),
  };
}
