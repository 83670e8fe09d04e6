// A position in a dataset. In a trace, one may only stand for the iterator of the call that runs it.
import { running, stageEffect, type Effect } from '../control/effects.js';
import { Stream } from '../control/stream.js';
import { TraceError, ValueError } from '../errors.js';
import { outsideTraces, recorder } from '../function/recorder.js';
import { flattenNamed } from '../nest/structure.js';
import type { MapLeaves } from '../nest/types.js';
import type { Spec } from '../spec/spec.js';
import { handOver, tidying, type Tensor } from '../tensor/tensor.js';
import { mapped, type Cursor } from './cursor.js';
import type { Dataset } from './dataset.js';

/** A source is not traced, and what it keeps between elements is no `tidy`'s to dispose. */
export function pullOutsideTraces(cursor: Cursor): unknown {
  const { tensors } = tidying;
  tidying.tensors = null;
  try {
    return outsideTraces(cursor.pull);
  } finally {
    tidying.tensors = tensors;
  }
}

/** Whether the open trace, if any, must leave iterators to its compiled program. */
export function stagesIterators(): boolean {
  if (!recorder?.capturesElements) return recorder !== null;
  // Elements keep their order, so none is taken ahead of one that is staged.
  const takes = ({ dtypes, operandCount }: Effect) => dtypes.length > operandCount;
  return recorder.regions.length > 0 || recorder.effects.some(takes);
}

/** A position in one pass over a dataset. */
export class DataIterator<Element = unknown> extends Stream implements IterableIterator<Element> {
  /** @internal */
  readonly dataset: Dataset<Element>;
  /** @internal Its cursor; or which argument it stands for; or null, if its trace opens it. */
  readonly source: Cursor | number | null;
  /** Pulled, but not yet taken. */
  readonly #ahead: unknown[] = [];
  #hasEnded = false;

  /** @internal */
  static over<Element>(dataset: Dataset<Element>): DataIterator<Element> {
    if (!stagesIterators()) return new DataIterator(dataset, mapped(dataset.open()));
    const standIn = new DataIterator(dataset, null);
    stageEffect([], [], () => {
      // A GPU serves this after the call, and refuses any function that would read the iterator.
      running?.opened.get(standIn)?.close();
      running?.opened.set(standIn, dataset.iterator());
    });
    return standIn;
  }

  private constructor(dataset: Dataset<Element>, source: Cursor | number | null) {
    super();
    this.dataset = dataset;
    this.source = source;
  }

  get [Symbol.toStringTag](): 'DataIterator' {
    return 'DataIterator';
  }

  /** A spec for each tensor of an element. */
  get elementSpec(): MapLeaves<Element, Spec> {
    return this.dataset.elementSpec;
  }

  /** @internal */
  get key(): string {
    return `an iterator of ${this.dataset.layout.key}`;
  }

  /** @internal */
  standIn(position: number): DataIterator {
    return new DataIterator(this.dataset.standIn(position), position);
  }

  /** @internal The iterator that this is, or stands for in the running call. */
  get actual(): DataIterator {
    const { source } = this;
    const found =
      typeof source === 'number' ? running?.streams?.[source] : running?.opened.get(this);
    return found instanceof DataIterator ? found : (this as DataIterator);
  }

  /** @internal An element that is still to be taken, or null if there are not that many. */
  peek(skipped = 0): unknown {
    const { source } = this;
    if (typeof source !== 'object' || source === null) {
      throw new TraceError('This iterator belongs to a trace. Make it outside, and pass it in.');
    }
    while (this.#ahead.length <= skipped && !this.#hasEnded) {
      const element = pullOutsideTraces(source);
      if (element === undefined) {
        throw new ValueError('An async dataset serves only `for await`, outside jitted functions.');
      }
      if (element === null) this.#hasEnded = true;
      else this.#ahead.push(element);
    }
    return this.#ahead[skipped] ?? null;
  }

  /** @internal Takes the next element, or gives null. */
  pull(): unknown {
    const element = this.peek();
    this.#ahead.shift();
    if (element && tidying.tensors) {
      for (const leaf of flattenNamed(element, 'element')[0]) handOver(leaf as Tensor);
    }
    return element;
  }

  next(): IteratorResult<Element, undefined> {
    if (recorder) {
      throw new TraceError(
        'A traced function cannot iterate over a dataset as JavaScript does, since later calls ' +
          'would not repeat it. Use tj.forLoop or tj.builtins.next.',
      );
    }
    const value = this.pull() as Element | null;
    return value === null ? { done: true, value: undefined } : { done: false, value };
  }

  [Symbol.iterator](): this {
    return this;
  }

  /** Ends the pass early, and lets its source clean up. */
  close(): void {
    this.#hasEnded = true;
    this.#ahead.length = 0;
    if (typeof this.source === 'object') void this.source?.close?.();
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
