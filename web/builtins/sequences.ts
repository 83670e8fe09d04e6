// The built-ins that go through iterables, the rows of tensors, and datasets.
import { requireFunction, requireOptions } from '../checks.js';
import { forLoop } from '../control/for-loop.js';
import { scan } from '../control/scan.js';
import { Table } from '../control/table.js';
import { describe, isTensor, toTensor, verdictOf, type AsTensors } from '../control/values.js';
import { mapped, zipped } from '../data/cursor.js';
import { Dataset } from '../data/dataset.js';
import { DataIterator } from '../data/iterator.js';
import { unnamed } from '../data/layout.js';
import { nextElement } from '../data/staging.js';
import { OutOfRangeError, ShapeError, ValueError } from '../errors.js';
import { spec } from '../spec/spec.js';
import { scalar } from '../tensor/create.js';
import { arange } from '../tensor/ops.generated.js';
import type { Tensor } from '../tensor/tensor.js';
import { current, type TensorLike } from './numbers.js';
import { builtin } from './registry.js';

type ElementOf<Source> = Source extends TensorLike
  ? Tensor
  : Source extends Iterable<infer Element>
    ? Element
    : never;
type ElementsOf<Sources> = { [Index in keyof Sources]: ElementOf<Sources[Index]> };
type Source = Iterable<unknown> | TensorLike;

const isDataset = (value: unknown) => value instanceof Dataset;
const hasRows = (value: unknown) => isTensor(current(value)) || value instanceof Table;

function iterableOf(source: unknown, caller: string): Iterable<unknown> {
  if (isTensor(current(source))) return new Table(source, caller);
  if (Symbol.iterator in Object(source)) return source as Iterable<unknown>;
  throw new ValueError(`${caller}: ${describe(source)} is not iterable. See tj.builtins.register.`);
}

/** The tensors of one, as a structure. */
const columnsOf = (table: Table) => table.assemble(table.columns);

function* together(
  iterables: Iterable<unknown>[],
  change: (items: unknown[], index: number) => unknown,
) {
  const iterators = iterables.map((iterable) => iterable[Symbol.iterator]());
  for (let index = 0; iterators.length > 0; index++) {
    const items = [];
    for (const iterator of iterators) {
      const { done, value } = iterator.next();
      if (done) return;
      items.push(value);
    }
    yield change(items, index);
  }
}

/** The next element of a dataset's iterator or of a JavaScript one, or else the default. */
export const next = builtin<{
  <Element>(iterator: DataIterator<Element>, fallback?: unknown): Element;
  <Element, Default = never>(iterator: Iterator<Element>, fallback?: Default): Element | Default;
}>('next', (iterator: Iterator<unknown>, ...fallback: unknown[]) => {
  if (iterator instanceof DataIterator) return nextElement(iterator, fallback);
  if (typeof iterator?.next !== 'function') {
    throw new ValueError(`next: ${describe(iterator)} is no iterator. A dataset has iterator().`);
  }
  const { done, value } = iterator.next();
  if (!done || fallback.length > 0) return done ? fallback[0] : value;
  throw new OutOfRangeError();
});

function zipAll(sources: unknown[]): Iterable<unknown> {
  if (sources.length > 0 && sources.every(isDataset)) {
    // Batches of different datasets need not be of one size.
    const specsOf = ({ layout }: Dataset, index: number) =>
      layout.reshaped((shape) =>
        shape.map((size) => (typeof size === 'string' ? `${unnamed}${index}${size}` : size)),
      );
    return new Dataset(
      () => zipped(sources.map((source) => source.open())),
      () => sources.map(specsOf),
    );
  }
  const iterables = sources.map((source) => iterableOf(source, 'zip'));
  if (sources.length === 0 || !sources.every(hasRows)) return together(iterables, (items) => items);
  const tables = iterables as Table[];
  const cut = (column: Tensor) =>
    tables.reduce((rows, { length }) => rows.slice([0], [length]), column);
  return new Table(
    tables.map((table) => table.assemble(table.columns.map(cut))),
    'zip',
  );
}

/** Lists with one element of each source, until the shortest ends. */
export const zip = builtin<{
  <Sources extends Dataset[]>(...sources: Sources): Dataset<ElementsOf<Sources>>;
  <Sources extends (TensorLike | Table)[]>(...sources: Sources): Table<ElementsOf<Sources>>;
  <Sources extends Source[]>(...sources: Sources): IterableIterator<ElementsOf<Sources>>;
}>(
  'zip',
  (...sources: unknown[]) => zipAll(sources),
  (sources) => sources,
);

/** Pairs of a count and an element. For tensors and datasets, the count is an int32 scalar. */
export const enumerate = builtin<{
  <Element>(source: Dataset<Element>, start?: number): Dataset<[Tensor, Element]>;
  <Rows extends TensorLike | Table>(source: Rows, start?: number): Table<[Tensor, ElementOf<Rows>]>;
  <Element>(source: Iterable<Element>, start?: number): IterableIterator<[number, Element]>;
}>('enumerate', (source: unknown, start = 0) => {
  if (!Number.isSafeInteger(start)) throw new ValueError('enumerate: start is a whole number.');
  if (isDataset(source)) {
    return new Dataset(
      () => mapped(source.open(), (element, index) => [scalar(start + index, 'int32'), element]),
      () => [spec([], 'int32'), source.layout.specTree],
    );
  }
  const rows = iterableOf(source, 'enumerate');
  if (!(rows instanceof Table)) return together([rows], ([item], index) => [start + index, item]);
  return new Table([arange(start, rows.length.add(start)), columnsOf(rows)], 'enumerate');
});

/** `change` of each element of the sources. Over tensors, the results come stacked. */
export const map = builtin<{
  <Sources extends Dataset[], Result>(
    change: (...elements: ElementsOf<Sources>) => Result,
    ...sources: Sources
  ): Dataset<AsTensors<Result>>;
  <Sources extends (TensorLike | Table)[], Result>(
    change: (...elements: ElementsOf<Sources>) => Result,
    ...sources: Sources
  ): AsTensors<Result>;
  <Sources extends Source[], Result>(
    change: (...elements: ElementsOf<Sources>) => Result,
    ...sources: Sources
  ): IterableIterator<Result>;
}>(
  'map',
  (change: (...elements: unknown[]) => unknown, ...sources: unknown[]) => {
    requireFunction(change, 'map');
    const lists = zipAll(sources);
    const apply = (items: unknown) => change(...(items as unknown[]));
    if (isDataset(lists)) return lists.map(apply);
    if (!(lists instanceof Table)) return together([lists], ([items]) => apply(items));
    return scan((_, items) => [null, apply(items)], null, columnsOf(lists) as object)[1];
  },
  (args) => args.slice(1),
);

/** The elements for which `keeps` holds; with null, those that are true themselves. */
export const filter = builtin<{
  <Element>(
    keeps: ((element: Element) => Tensor | boolean) | null,
    source: Dataset<Element>,
  ): Dataset<Element>;
  <Rows extends Source>(
    keeps: ((element: ElementOf<Rows>) => unknown) | null,
    source: Rows,
  ): IterableIterator<ElementOf<Rows>>;
}>(
  'filter',
  (keeps: ((element: unknown) => unknown) | null, source: unknown) => {
    if (keeps !== null) requireFunction(keeps, 'filter');
    const holds = (element: unknown) => {
      const test = keeps ? keeps(element) : element;
      return Boolean(isTensor(test) ? Number(verdictOf(test.astype('bool'), 'filter')) : test);
    };
    if (isDataset(source)) return source.filter(holds);
    return (function* (elements) {
      for (const element of elements) if (holds(element)) yield element;
    })(iterableOf(source, 'filter'));
  },
  (args) => args.slice(1, 2),
);

interface Quantifier {
  (source: TensorLike | Dataset | DataIterator | Iterable<Tensor>): Tensor;
  (source: Iterable<unknown>): boolean;
}

/** One element that is `decisive` settles the answer. */
function quantifier(name: 'any' | 'all', decisive: boolean): Quantifier {
  const join = (answer: Tensor, element: unknown) =>
    answer[decisive ? 'logicalOr' : 'logicalAnd'](toTensor(element, undefined, () => name)[name]());
  return builtin(name, (given: unknown) => {
    const source = current(given);
    if (isTensor(source)) return source[name]();
    const undecided = () => scalar(!decisive);
    if (isDataset(source) || source instanceof DataIterator) {
      return forLoop(source, join, undecided(), { while: (answer) => answer.notEqual(decisive) });
    }
    let answer: Tensor | undefined;
    for (const element of iterableOf(source, name)) {
      if (isTensor(element)) answer = join(answer ?? undecided(), element);
      else if (Boolean(element) === decisive) return answer ? scalar(decisive) : decisive;
    }
    return answer ?? !decisive;
  });
}

/** Whether some element is true. Over a dataset, it stops at the first. */
export const any = quantifier('any', true);
/** Whether every element is true. Over a dataset, it stops at the first that is not. */
export const all = quantifier('all', false);

interface SortOptions<Element> {
  /** What to compare in place of each element. */
  key?: (element: Element) => unknown;
  reverse?: boolean;
}

/** Arrays compare item by item, and numbers by value. */
function compare(left: unknown, right: unknown): number {
  if (!Array.isArray(left) || !Array.isArray(right))
    return left! < right! ? -1 : left! > right! ? 1 : 0;
  for (let index = 0; index < left.length && index < right.length; index++) {
    const order = compare(left[index], right[index]);
    if (order !== 0) return order;
  }
  return left.length - right.length;
}

/** The elements, or the rows of a tensor, in ascending order. Equal ones keep their order. */
export const sorted = builtin<{
  (source: TensorLike, options?: SortOptions<Tensor>): Tensor;
  <Element>(source: Iterable<Element>, options?: SortOptions<Element>): Element[];
}>('sorted', (given: unknown, options: SortOptions<unknown> = {}) => {
  requireOptions(options, ['key', 'reverse'], 'sorted');
  const { key, reverse = false } = options;
  const source = current(given);
  if (!isTensor(source)) {
    return Array.from(iterableOf(source, 'sorted'), (item) => [key ? key(item) : item, item])
      .sort(([left], [right]) => (reverse ? compare(right, left) : compare(left, right)))
      .map(([, item]) => item);
  }
  const keys: unknown = key ? map(key, source) : source;
  if (!isTensor(keys) || keys.rank !== 1) {
    throw new ShapeError('sorted: takes a vector, or a key that gives a scalar for each row.');
  }
  return source.take(keys.argsort(0, { descending: reverse, stable: true }), 0);
});
