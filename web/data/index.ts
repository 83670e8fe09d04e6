// tj.data: where datasets come from. See docs/data.md.
import { Table } from '../control/table.js';
import { describe, type AsTensors } from '../control/values.js';
import { TraceError, ValueError } from '../errors.js';
import { recorder } from '../function/recorder.js';
import type { MapLeaves } from '../nest/types.js';
import { Spec } from '../spec/spec.js';
import { share, type Tensor } from '../tensor/tensor.js';
import type { Cursor } from './cursor.js';
import { Dataset, type AsyncDataset } from './dataset.js';
import { Layout } from './layout.js';

export { Dataset, type AsyncDataset } from './dataset.js';
export { DataIterator } from './iterator.js';

type Grid = readonly (number | boolean | bigint | Grid)[];

/** `Tree` with a tensor for each array of numbers too. */
type Rows<Tree> = Tree extends Grid
  ? Tensor
  : Tree extends { [Symbol.toStringTag]: string }
    ? AsTensors<Tree>
    : { -readonly [Key in keyof Tree]: Rows<Tree[Key]> };

/** The rows along axis 0 of a structure of tensors, typed arrays or arrays of numbers. */
export function fromSlices<Tree>(tree: Tree): Dataset<Rows<Tree>> {
  const table = new Table(tree, 'tree');
  table.columns.forEach((column, index) => {
    if (column.storage === recorder) {
      throw TraceError.at(
        table.structure.pathOf(index, 'tree'),
        'a dataset cannot hold a traced tensor. Make the dataset outside the function, ' +
          'or go through the rows with tj.scan or tj.forLoop.',
      );
    }
    table.columns[index] = share(column);
  });
  const count = Number(table.length);
  const open = (): Cursor => {
    let row = 0;
    return {
      table,
      pull: () => (row < count ? row++ : null),
      pullRun: (most) => [row, (row = Math.min(count, row + most))],
    };
  };
  const specs = table.columns.map(({ shape, dtype }) => new Spec(shape.slice(1), dtype));
  return new Dataset(open, () => table.assemble(specs as never));
}

type AnyIterator = Iterator<unknown> | AsyncIterator<unknown>;

function fromSource(source: unknown, elementSpec: unknown, isAsync: boolean): Dataset {
  const caller = isAsync ? 'fromAsyncIterable' : 'fromIterable';
  const layout = new Layout(elementSpec);
  const startOf = (iterable: unknown): (() => AnyIterator) => {
    const { [Symbol.iterator]: start, [Symbol.asyncIterator]: startAsync } = Object(iterable);
    const found: unknown = (isAsync && startAsync) || start;
    if (typeof found === 'function') return found.bind(iterable);
    throw new ValueError(
      `${caller}: expected an iterable or a generator function, but got ${describe(iterable)}.` +
        (startAsync ? ' Use fromAsyncIterable.' : ''),
    );
  };
  const start = typeof source === 'function' ? () => startOf(source())() : startOf(source);
  let isUsedUp = false;

  const open = (): Cursor => {
    if (isUsedUp) {
      throw new ValueError(
        `${caller}: the source is an iterator that an earlier pass has used up. Give a function ` +
          'that makes a new one, such as the generator function itself.',
      );
    }
    const iterator = start();
    // An iterator that was passed is the caller's, who may go on with it.
    const isBorrowed = iterator === source;
    let arrived: IteratorResult<unknown> | undefined;
    let [index, hasEnded] = [0, false];
    return {
      pull() {
        if (hasEnded) return null;
        const step = isAsync ? arrived : (iterator as Iterator<unknown>).next();
        arrived = undefined;
        if (!step?.done) return step && layout.conform(step.value, index++);
        [hasEnded, isUsedUp] = [true, isBorrowed];
        return null;
      },
      wait: async () => void (arrived = await iterator.next()),
      close: () => isBorrowed || hasEnded || iterator.return?.(),
    };
  };
  return new Dataset(open, () => layout.specTree);
}

/**
 * The values of an iterable, each checked against `elementSpec`, a structure of specs. Give a
 * function, such as a generator function, for a source that is read anew in every pass.
 */
export function fromIterable<Specs>(
  source: Iterable<unknown> | (() => Iterable<unknown>),
  elementSpec: Specs,
): Dataset<MapLeaves<Specs, Tensor>> {
  return fromSource(source, elementSpec, false) as never;
}

/** Like `fromIterable`, for a source that has to be awaited. */
export function fromAsyncIterable<Specs>(
  source: AsyncIterable<unknown> | (() => AsyncIterable<unknown>),
  elementSpec: Specs,
): AsyncDataset<MapLeaves<Specs, Tensor>> {
  return fromSource(source, elementSpec, true) as never;
}
