// Sends structures and paths to the core, as the bytes that src/nest/serialize.h describes.
import { embind } from '../core/index.js';
import { keyAt, NodeKind, type Branch, type Shell } from './node.js';
import { leafOrder } from './order.js';
import { spellLeaf, spellStatic } from './spelling.js';

/** The containers of a tree, with null for each leaf. */
export type Skeleton = Branch<Skeleton> | null;

/** Sorted numbers leaves as `nest.flatten` does; insertion is what a function can observe. */
export type KeyOrder = 'sorted' | 'insertion';

/** One step down: a container, and the position of one of its children. */
export type Step = readonly [container: Shell, position: number];

/** src/bindings/nest.cpp */
export interface NestBindings {
  spellLeafPath(structure: Uint8Array, leaf: number, root: string): string;
  spellStructure(structure: Uint8Array): string;
  requireMatch(
    expected: Uint8Array,
    actual: Uint8Array,
    isPrefix: boolean,
    root: string,
    remedy: string,
  ): void;
  forEachDifference(
    expected: Uint8Array,
    actual: Uint8Array,
    root: string,
    report: (kind: number, path: string, expected: string, actual: string, text: string) => void,
  ): void;
}

// KeyKind, times the factor that it has in a node's first number.
const stringKey = 8;
const literalKey = 16;

class Writer {
  readonly #bytes: number[] = [];

  number(value: number): void {
    for (; value >= 0x80; value >>>= 7) this.#bytes.push((value & 0x7f) | 0x80);
    this.#bytes.push(value);
  }

  text(text: string): void {
    const characters = /[\ud800-\udbff]/.test(text) ? Array.from(text) : text;
    this.number(characters.length);
    for (const character of characters) this.number(character.codePointAt(0)!);
  }

  /** All of a node but its arity. `step` leads to it, unless it is the root. */
  head(shell: Shell | null, step: Step | undefined): void {
    const kind = shell?.kind ?? NodeKind.Leaf;
    if (step?.[0].keys) {
      const key = keyAt(step[0], step[1]);
      this.number(kind + (typeof key === 'string' ? stringKey : literalKey));
      this.text(typeof key === 'string' ? key : spellLeaf(key));
    } else {
      this.number(kind);
      this.number(step?.[1] ?? 0);
    }
    if (shell?.registration) {
      this.text(shell.registration.name);
      this.text(spellStatic(shell.data));
    }
  }

  subtree(node: Skeleton, order: KeyOrder, step?: Step): void {
    this.head(node, step);
    if (node === null) return;
    this.number(node.children.length);
    const positions = order === 'sorted' ? leafOrder(node) : null;
    for (let index = 0; index < node.children.length; index++) {
      const position = positions ? positions[index]! : index;
      this.subtree(node.children[position]!, order, [node, position]);
    }
  }

  finish(): Uint8Array {
    return new Uint8Array(this.#bytes);
  }
}

/** Bytes for `decodeStructure` in C++, which an Embind function takes as a `std::string`. */
export function encodeStructure(structure: { skeleton: Skeleton }, order: KeyOrder): Uint8Array {
  const writer = new Writer();
  writer.subtree(structure.skeleton, order);
  return writer.finish();
}

/** Where the steps lead from `root`, in JavaScript spelling. */
export function spellPath(root: string, steps: readonly Step[]): string {
  const writer = new Writer();
  steps.forEach(([container], depth) => {
    writer.head(container, steps[depth - 1]);
    writer.number(1);
  });
  writer.head(null, steps.at(-1));
  return embind<NestBindings>().spellLeafPath(writer.finish(), 0, root);
}
