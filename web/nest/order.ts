// The order in which a container's children give their leaves: keys sorted as strings.
import { NodeKind, type Shell } from './node.js';
import { spellLeaf } from './spelling.js';

function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** The positions of distinct strings in sorted order, or null if they are sorted already. */
function sortedPositions(keys: readonly string[]): number[] | null {
  let next = 1;
  while (next < keys.length && keys[next - 1]! < keys[next]!) next++;
  if (next >= keys.length) return null;
  const order = new Array<number>(keys.length);
  for (let index = 0; index < keys.length; index++) order[index] = index;
  if (keys.length > 24) return order.sort((left, right) => (keys[left]! < keys[right]! ? -1 : 1));
  // Most objects are small, and for them calling the built-in sort costs more than the sorting.
  for (; next < keys.length; next++) {
    let slot = next;
    for (; slot > 0 && keys[order[slot - 1]!]! > keys[next]!; slot--) {
      order[slot] = order[slot - 1]!;
    }
    order[slot] = next;
  }
  return order;
}

/** Any key as a string, also an object that has no `toString`. */
export function keyText(key: unknown): string {
  return key instanceof Object || typeof key !== 'object' ? String(key) : spellLeaf(key);
}

/** The positions of a container's children in leaf order, or null if that is their own order. */
export function leafOrder({ kind, keys }: Shell): number[] | null {
  if (keys === null) return null;
  if (kind !== NodeKind.Map) return sortedPositions(keys as string[]);
  // Keys such as 1 and '1' tie, and must still come in one order in every Map.
  const texts = keys.map(keyText);
  return Array.from(keys.keys()).sort(
    (left, right) =>
      compareText(texts[left]!, texts[right]!) ||
      compareText(spellLeaf(keys[left]), spellLeaf(keys[right])),
  );
}
