// The names in files. A leaf's is its keys, joined by slashes.
import { keyText } from '../nest/order.js';
import type { Path } from '../nest/types.js';

/** The metadata entry that holds the tree, as `treeToJson` writes it. */
export const treeKey = 'treejit.tree';

export function nameOf(path: Path): string {
  return path.length === 0 ? 'tensor' : path.map(keyText).join('/');
}

/** Gives each path a name that no other has, and that every format and reader keeps whole. */
export class Namer {
  readonly #taken = new Set(['__metadata__']);
  readonly #counts = new Map<string, number>();

  next(path: Path): string {
    const base = nameOf(path).replaceAll(/^(?=__MACOSX\/)|[\p{Surrogate}\p{Control}]/gu, '_');
    let name = base;
    while (this.#taken.has(name)) {
      this.#counts.set(base, (this.#counts.get(base) ?? 1) + 1);
      name = `${base}~${this.#counts.get(base)}`;
    }
    this.#taken.add(name);
    return name;
  }
}
