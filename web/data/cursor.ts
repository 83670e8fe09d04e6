// One pass over a dataset, as a chain of stages. Each pulls from the one before it only what it
// needs, and keeps its progress if that throws or has to wait.
import { stackRows, type Run, type Table } from '../control/table.js';
import { describe, disagreement, isAlike, verdictOf } from '../control/values.js';
import { assemble, flattenNamed, leavesAt } from '../nest/structure.js';
import type { Tensor } from '../tensor/tensor.js';

export interface Cursor {
  /** An element in handles of its own; null after the last; undefined if it must `wait` first. */
  pull(): unknown;
  wait?(): Promise<void>;
  close?(): unknown;
  /** If there is one, `pull` gives numbers of its rows, so that a batch is copied only once. */
  readonly table?: Table | undefined;
  /** Pulls up to `count` rows of the table at once. */
  pullRun?(count: number): Run;
}

function after(source: Cursor, pull: Cursor['pull'], table?: Table): Cursor {
  return { pull, table, wait: () => source.wait!(), close: () => source.close?.() };
}

const isElement = (item: unknown) => item !== null && item !== undefined;

/** Gives elements, never row numbers. */
export function mapped(
  source: Cursor,
  change: (element: unknown, index: number) => unknown = (element) => element,
): Cursor {
  let index = 0;
  const pull = () => {
    const item = source.pull();
    if (!isElement(item)) return item;
    return change(source.table ? source.table.gather(item as number) : item, index++);
  };
  return after(source, pull);
}

export function filtered(source: Cursor, keeps: (element: never) => unknown): Cursor {
  const elements = mapped(source);
  const pull = () => {
    for (;;) {
      const item = elements.pull();
      if (!isElement(item) || Number(verdictOf(keeps(item as never), 'filter'))) return item;
    }
  };
  return after(source, pull);
}

export function taken(source: Cursor, count: number): Cursor {
  const pull = () => {
    const item = count > 0 ? source.pull() : null;
    if (isElement(item)) count--;
    return item;
  };
  return after(source, pull, source.table);
}

/** Pulls until `items` has `count`, or the source ends. False if it must wait. */
function fill(items: unknown[], count: number, source: Cursor): boolean {
  while (items.length < count) {
    const item = source.pull();
    if (!isElement(item)) return item === null;
    items.push(item);
  }
  return true;
}

export function zipped(sources: readonly Cursor[]): Cursor {
  const parts = sources.map((source) => mapped(source));
  const items: unknown[] = [];
  const pull = () => {
    while (items.length < parts.length) {
      const item = parts[items.length]!.pull();
      if (!isElement(item)) return item;
      items.push(item);
    }
    return items.splice(0);
  };
  return {
    pull,
    wait: () => parts[items.length]!.wait!(),
    close: () => Promise.all(parts.map((part) => part.close?.())),
  };
}

export function shuffled(source: Cursor, bufferSize: number, seed: number, pass: number): Cursor {
  // A counter through the finalizer of MurmurHash3.
  const scramble = (bits: number) => {
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  let counter = scramble(scramble(seed + 1) + pass);
  const buffer: unknown[] = [];
  const pull = () => {
    if (!fill(buffer, bufferSize, source)) return undefined;
    if (buffer.length === 0) return null;
    counter = (counter + 0x9e3779b9) | 0;
    const chosen = Math.floor((scramble(counter) / 2 ** 32) * buffer.length);
    const item = buffer[chosen];
    buffer[chosen] = buffer.at(-1);
    buffer.pop();
    return item;
  };
  return after(source, pull, source.table);
}

function stackElements(elements: unknown[]): unknown {
  const remedy = 'The elements of a batch need the same structure, dtypes and shapes.';
  const [first, structure] = flattenNamed(elements[0], 'element');
  const matching = { isPrefix: false, root: 'element', remedy };
  const rows = elements.map((element) => leavesAt(structure, element, matching) as Tensor[]);
  const columns = (first as Tensor[]).map((like, leaf) => {
    const column = rows.map((row) => row[leaf]!);
    const odd = column.find((value) => !isAlike(value, like));
    if (!odd) return stackRows(column);
    const text = `is ${describe(like)} in one element, but ${describe(odd)} in another. ${remedy}`;
    throw disagreement(structure.pathOf(leaf, 'element'), like, odd, text);
  });
  for (const row of rows) for (const value of row) value.dispose();
  return assemble(structure, columns);
}

export function batched(source: Cursor, size: number, dropsRemainder: boolean): Cursor {
  const { table, pullRun } = source;
  const least = dropsRemainder ? size : 1;
  const items: unknown[] = [];
  const pull = () => {
    if (table && pullRun) {
      const run = pullRun(size);
      return run[1] - run[0] < least ? null : table.gather([run]);
    }
    if (!fill(items, size, source)) return undefined;
    if (items.length < least) return null;
    const batch = items.splice(0);
    if (!table) return stackElements(batch);
    return table.gather((batch as number[]).map((row) => [row, row + 1]));
  };
  return after(source, pull);
}
