// Taking elements from an iterator while a compiled function runs.
import { cond } from '../control/cond.js';
import { stageEffect, type ResultType } from '../control/effects.js';
import type { ControlExports } from '../control/regions.js';
import { stageLoop } from '../control/stage-loop.js';
import type { LoopState } from '../control/state.js';
import { describe, disagreement, flagOf, isAlike } from '../control/values.js';
import { DTypeError, OutOfRangeError, ShapeError, TraceError, ValueError } from '../errors.js';
import { recorder } from '../function/recorder.js';
import { Reply } from '../function/wire.js';
import { scalar } from '../tensor/create.js';
import { Tensor } from '../tensor/tensor.js';
import { sameSizes } from '../tensor/type.js';
import { stagesIterators, type DataIterator } from './iterator.js';
import type { Layout } from './layout.js';
import { claimSizes, leavesOf, peekSizes } from './lookahead.js';

function layoutInTrace({ dataset: { layout } }: DataIterator): Layout {
  const open = layout.specs.findIndex(({ shape }) => shape === null);
  if (open < 0) return layout;
  throw ShapeError.at(
    layout.structure.pathOf(open, 'elementSpec'),
    'a trace needs the rank. Give a shape, with null for open sizes.',
  );
}

/** Gives whether there was an element, and then its tensors, which are zeros if there was none. */
function stageTake(iterator: DataIterator, shapes: readonly number[][], mayEnd: boolean): Tensor[] {
  const { layout } = iterator.dataset;
  const results = layout.specs.map(({ dtype }, leaf): ResultType => [dtype, shapes[leaf]!]);
  return stageEffect([], [['bool', []], ...results], (_, types) => {
    const { actual } = iterator;
    const element = actual.peek();
    if (element === null) {
      if (mayEnd) return [];
      throw new OutOfRangeError();
    }
    const leaves = leavesOf(element, layout);
    leaves.forEach(({ type }, leaf) => {
      const { dtype, shape } = types[leaf + 1]!;
      if (type.dtype === dtype && sameSizes(type.shape, shape)) return;
      throw (type.dtype === dtype ? ShapeError : DTypeError).at(
        layout.structure.pathOf(leaf, 'element'),
        `expected ${types[leaf + 1]!.toString()}, but got ${type.toString()}. Elements ` +
          'must fit the elementSpec, and those that next takes in or after a loop or branch must ' +
          'have one size. Use forLoop over the iterator, or batch with dropRemainder.',
      );
    });
    actual.pull();
    return [1, ...leaves];
  });
}

/** The body is compiled once. Open sizes are symbols that the loop sets before each turn. */
export function stageStreamLoop(
  iterator: DataIterator,
  body: (state: never, element: never) => unknown,
  state: LoopState,
  test: ((state: never) => unknown) | undefined,
): unknown {
  const layout = layoutInTrace(iterator);
  const locals = layout.openSizes.map(() =>
    new Reply(recorder!.core<ControlExports>().addLocalSize()).number(),
  );
  const facts: ResultType[] = [['bool', []], ...locals.map((): ResultType => ['int32', []])];
  const peek = () =>
    stageEffect([], facts, () => {
      const sizes = peekSizes(iterator.actual);
      return sizes ? [1, ...sizes] : [];
    });
  const stop = () => facts.map(([dtype]) => scalar(0, dtype));
  const lookAhead = () => (test ? cond(flagOf(test(state.tree()), 'forLoop'), peek, stop) : peek());
  stageLoop(state, {
    own: lookAhead(),
    locals,
    turn() {
      const [, ...element] = stageTake(iterator, layout.shapesAt(locals), false);
      state.advance(body(state.tree(), layout.assemble(element)));
      return lookAhead();
    },
  });
  return state.result();
}

/** The default's tensors. A scalar fills the spec's shape, with 1 for each open size. */
function checkedDefault(layout: Layout, given: unknown): Tensor[] {
  if (given === null || given === undefined) {
    throw new ValueError(
      `default: ${given} cannot stand in for an element. Give tensors or numbers, or leave it out.`,
      'default',
    );
  }
  const remedy = 'The default of next must have the structure and dtypes of an element.';
  const shapes = layout.shapesAt(layout.openSizes.map(() => 1));
  return layout.tensorsOf(given, 'default', remedy).map((value, leaf) => {
    const { dtype } = layout.specs[leaf]!;
    if (value.dtype === dtype) return value.rank === 0 ? value.broadcastTo(shapes[leaf]!) : value;
    throw DTypeError.at(
      layout.structure.pathOf(leaf, 'default'),
      `an element has ${dtype} here, but the default has ${value.dtype}. ${remedy}`,
    );
  });
}

function stageNext(iterator: DataIterator, defaults: Tensor[] | null): Tensor[] {
  const layout = layoutInTrace(iterator);
  const varies = layout.openSizes.length > 0;
  if (varies && iterator.source === null) {
    throw new TraceError(
      'next: the sizes of these elements vary, so the iterator must exist before the call. Make ' +
        'it outside the function, use forLoop, or batch with dropRemainder.',
    );
  }
  const sizes = varies ? claimSizes(iterator) : [];
  const wordsOf = (value: Tensor) => value.type.dims?.map(({ word }) => word) ?? [...value.shape];
  const shapes =
    sizes === null && defaults
      ? defaults.map(wordsOf)
      : layout.shapesAt(sizes ?? layout.openSizes.map(() => 1));
  const odd =
    defaults?.findIndex((value, leaf) => {
      const type = recorder!.typeOf(value.dtype, shapes[leaf]!);
      return !isAlike(value, new Tensor(type, recorder!, -1));
    }) ?? 0;
  // Where sizes vary, the look ahead has shown that a default of another shape is not needed.
  const [hasElement, ...element] = stageTake(iterator, shapes, odd < 0);
  if (odd < 0)
    return cond(
      hasElement!,
      () => element,
      () => defaults!,
    );
  if (!defaults || varies) return element;
  const [expected, actual] = [element[odd], defaults[odd]];
  throw disagreement(
    layout.structure.pathOf(odd, 'default'),
    expected,
    actual,
    `an element has ${describe(expected)} here, but the default has ${describe(actual)}. In a ` +
      'traced function, give the default that shape, or make it a scalar.',
  );
}

/** `fallback` holds the default, if there is one. */
export function nextElement(iterator: DataIterator, fallback: readonly unknown[]): unknown {
  const { dataset } = iterator;
  const defaults = fallback.length > 0 ? checkedDefault(dataset.layout, fallback[0]) : null;
  if (stagesIterators()) return dataset.layout.assemble(stageNext(iterator, defaults));
  const element = iterator.pull() ?? (defaults && dataset.layout.assemble(defaults));
  if (element === null) throw new OutOfRangeError();
  return element;
}
