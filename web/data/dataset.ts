// A recipe for a sequence of elements, each a structure of tensors. It runs on the host, eagerly,
// also when a compiled function takes the elements.
import { requireFunction, requireOptions } from '../checks.js';
import { running } from '../control/effects.js';
import { Stream } from '../control/stream.js';
import { isGrid, isTensor, toTensor, type AsTensors } from '../control/values.js';
import { TraceError, ValueError } from '../errors.js';
import { dryRun } from '../function/concrete.js';
import { recorder } from '../function/recorder.js';
import { spellGiven } from '../nest/spelling.js';
import { assemble, flattenNamed } from '../nest/structure.js';
import type { MapLeaves } from '../nest/types.js';
import type { Spec } from '../spec/spec.js';
import { share, type Tensor } from '../tensor/tensor.js';
import { batched, filtered, mapped, shuffled, taken, type Cursor } from './cursor.js';
import { DataIterator, pullOutsideTraces } from './iterator.js';
import { Layout, unnamed } from './layout.js';

function requireCount(count: number, least: number, caller: string): void {
  if ((Number.isInteger(count) || count === Infinity) && count >= least) return;
  throw new ValueError(
    `${caller}: expected a whole number from ${least} up, not ${spellGiven(count)}.`,
  );
}

function toElement(value: unknown): unknown {
  const [leaves, structure] = flattenNamed(value, 'element', isGrid);
  const own = leaves.map((leaf, index) => {
    const made = toTensor(leaf, undefined, () => structure.pathOf(index, 'element'));
    return isTensor(leaf) ? share(made) : made;
  });
  return assemble(structure, own);
}

/** Traces a function of one element, only to learn what it gives. */
function specsAfter(change: (element: never) => unknown, layout: Layout): unknown {
  try {
    const body = (element: unknown) => toElement(change(element as never));
    return dryRun(change.name || 'map', body, [layout.specTree]);
  } catch (cause) {
    if (!(cause instanceof TraceError)) throw cause;
    throw new TraceError(
      `map: tracing the function did not show its elementSpec. Give it as a second argument. ${cause.message}`,
      '',
      { cause },
    );
  }
}

/** A sequence of elements, each a structure of tensors, that can be gone through many times. */
export class Dataset<Element = unknown> extends Stream implements Iterable<Element> {
  /** @internal Starts a pass. */
  readonly open: () => Cursor;
  readonly #describe: () => unknown;
  #layout: Layout | undefined;

  /** @internal `describe` gives the structure of specs, when it is first needed. */
  constructor(open: () => Cursor, describe: () => unknown) {
    super();
    this.open = open;
    this.#describe = describe;
  }

  get [Symbol.toStringTag](): 'Dataset' {
    return 'Dataset';
  }

  /** @internal */
  get layout(): Layout {
    return (this.#layout ??= new Layout(this.#describe()));
  }

  /** A spec for each tensor of an element. */
  get elementSpec(): MapLeaves<Element, Spec> {
    return this.layout.reshaped((shape) =>
      shape.map((size) => (typeof size === 'string' && size.startsWith(unnamed) ? null : size)),
    );
  }

  /** @internal */
  get key(): string {
    return `a dataset of ${this.layout.key}`;
  }

  /** @internal */
  standIn(position: number): Dataset {
    return Dataset.#standIn(this.layout, position);
  }

  // Apart from any instance, so that a trace does not hold the data that it was made with.
  static #standIn(layout: Layout, position: number): Dataset {
    const open = () => {
      const passed = running?.streams?.[position];
      if (passed instanceof Dataset) return passed.open();
      throw new TraceError('This dataset belongs to a trace. Use the one that was passed to it.');
    };
    return new Dataset(open, () => layout.specTree);
  }

  /** Elements like these, from a further stage. */
  #through(stage: (source: Cursor) => Cursor): Dataset<Element> {
    return new Dataset(
      () => stage(this.open()),
      () => this.layout.specTree,
    );
  }

  /** Stacks each `size` elements along a new axis 0. The last batch may be shorter. */
  batch(size: number, options: { dropRemainder?: boolean } = {}): Dataset<Element> {
    requireCount(size, 1, 'batch');
    requireOptions(options, ['dropRemainder'], 'batch');
    const { dropRemainder = false } = options;
    const describe = () => {
      const { layout } = this;
      const name = unnamed + layout.specs.reduce((most, { rank }) => Math.max(most, rank ?? 0), 0);
      return layout.reshaped((shape) => [dropRemainder ? size : name, ...shape]);
    };
    return new Dataset(() => batched(this.open(), size, dropRemainder), describe);
  }

  /** Without `elementSpec`, `change` is also traced once if the spec is ever needed. */
  map<Result>(
    change: (element: Element) => Result,
    elementSpec?: unknown,
  ): Dataset<AsTensors<Result>> {
    requireFunction(change, 'map');
    const layout = elementSpec === undefined ? null : new Layout(elementSpec);
    const apply = (element: unknown, index: number) => {
      const result = change(element as Element);
      return layout ? layout.conform(result, index) : toElement(result);
    };
    return new Dataset(
      () => mapped(this.open(), apply),
      () => elementSpec ?? specsAfter(change, this.layout),
    );
  }

  filter(keeps: (element: Element) => Tensor | boolean): Dataset<Element> {
    requireFunction(keeps, 'filter');
    return this.#through((source) => filtered(source, keeps));
  }

  /**
   * Draws each element from a buffer of the next `bufferSize`, by default all of them. Every pass
   * has another order, and a seed repeats the same orders.
   */
  shuffle(bufferSize = Infinity, options: { seed?: number } | number = {}): Dataset<Element> {
    requireCount(bufferSize, 1, 'shuffle');
    if (typeof options === 'number') options = { seed: options };
    requireOptions(options, ['seed'], 'shuffle');
    const { seed } = options;
    if (seed !== undefined) requireCount(seed, 0, 'seed');
    const isOfTrace = recorder !== null;
    const passes = new WeakMap<object, number>();
    return this.#through((source) => {
      // A dataset that a traced function makes is a new one in every call.
      const owner = (isOfTrace && running) || this;
      const pass = passes.get(owner) ?? 0;
      passes.set(owner, pass + 1);
      return shuffled(source, bufferSize, seed ?? Math.random() * 2 ** 32, pass);
    });
  }

  /** The first `count` elements. It reads no more than those. */
  take(count: number): Dataset<Element> {
    requireCount(count, 0, 'take');
    return this.#through((source) => taken(source, count));
  }

  /** Starts a pass. In a trace, a pass starts each time that this line is reached. */
  iterator(): DataIterator<Element> {
    return DataIterator.over(this);
  }

  *[Symbol.iterator](): IterableIterator<Element> {
    const iterator = this.iterator();
    try {
      yield* iterator;
    } finally {
      iterator.close();
    }
  }

  async *[Symbol.asyncIterator](): AsyncIterableIterator<Element> {
    const cursor = mapped(this.open());
    try {
      for (let item; (item = pullOutsideTraces(cursor)) !== null;) {
        if (item === undefined) await cursor.wait!();
        else yield item as Element;
      }
    } finally {
      await cursor.close?.();
    }
  }
}

/** A dataset whose source has to be awaited. It serves `for await`, outside traces. */
export interface AsyncDataset<Element = unknown> extends AsyncIterable<Element> {
  readonly elementSpec: MapLeaves<Element, Spec>;
  batch(size: number, options?: { dropRemainder?: boolean }): AsyncDataset<Element>;
  map<Result>(
    change: (element: Element) => Result,
    elementSpec?: unknown,
  ): AsyncDataset<AsTensors<Result>>;
  filter(keeps: (element: Element) => Tensor | boolean): AsyncDataset<Element>;
  shuffle(bufferSize?: number, options?: { seed?: number } | number): AsyncDataset<Element>;
  take(count: number): AsyncDataset<Element>;
}
