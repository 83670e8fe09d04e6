// forLoop: one turn for each element of an iterable, a range, tensors or a dataset.
import { handlerFor } from '../builtins/registry.js';
import { requireFunction, requireOptions } from '../checks.js';
import { Dataset } from '../data/dataset.js';
import { DataIterator } from '../data/iterator.js';
import { stageStreamLoop } from '../data/staging.js';
import { TraceError, ValueError } from '../errors.js';
import { inTrace } from '../function/in-trace.js';
import { recorder } from '../function/recorder.js';
import { Variable } from '../function/variable.js';
import { kindOf, NodeKind } from '../nest/node.js';
import { flattenNamed } from '../nest/structure.js';
import { isTypedArray, type TypedArray } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/tensor.js';
import { Range } from './range.js';
import { holdsTensor, scanTable } from './scan.js';
import { stageLoop } from './stage-loop.js';
import { LoopState } from './state.js';
import { Table } from './table.js';
import {
  describe,
  flagOf,
  isData,
  isTensor,
  toTensor,
  verdictOf,
  type AsTensors,
  type OrPlain,
} from './values.js';
import type { IfTensorIn, StateOf } from './while-loop.js';

export interface ForLoopOptions<State> {
  /** Asked before each element is taken. The loop stops once it does not hold. */
  while?: (state: State) => Tensor | boolean;
}

type Body = (state: never, element: never) => unknown;
type Test = ((state: never) => unknown) | undefined;

const caller = 'forLoop';
const int32 = (value: unknown) => toTensor(value, 'int32', () => 'range');

function goesOn(test: Test, state: unknown): boolean {
  const verdict = !test || verdictOf(test(state as never), caller);
  if (!isTensor(verdict)) return verdict;
  throw new TraceError(
    'forLoop: a JavaScript iterable cannot stop on a tensor that has no value yet. Loop over a ' +
      'range, a tensor or a dataset, or choose with tj.cond in the body.',
  );
}

/** `next` gives null after the last element. */
function runLoop(next: () => unknown, body: Body, state: LoopState, test: Test): unknown {
  while (!test || goesOn(test, state.tree())) {
    const element = next();
    if (element === null) break;
    state.advance(body(state.tree(), element as never));
  }
  return state.result();
}

/** The body gets int32 scalars. */
function loopOverRange(range: Range, body: Body, state: LoopState, test: Test): unknown {
  const { start, step, count } = range;
  const needsTrace = isTensor(count) || state.leaves.some((leaf) => isTensor(leaf) && leaf.device);
  if (!recorder && !needsTrace) {
    const numbers = range[Symbol.iterator]();
    const next = () => {
      const { done, value } = numbers.next();
      return done ? null : int32(value);
    };
    return runLoop(next, body, state, test);
  }
  return inTrace(caller, () => {
    const advance = (index: Tensor) => {
      const next = index.add(step);
      state.advance(body(state.tree(), index as never));
      return next;
    };
    if (!test && !isTensor(count)) {
      stageLoop(state, { own: [int32(start)], length: count, turn: ([at]) => [advance(at!)] });
    } else {
      const ownAt = (index: Tensor, left: Tensor) => {
        const hasMore = left.greater(0);
        return [
          test ? hasMore.logicalAnd(flagOf(test(state.tree()), caller)) : hasMore,
          index,
          left,
        ];
      };
      const own = ownAt(int32(start), int32(count));
      stageLoop(state, { own, turn: ([, at, left]) => ownAt(advance(at!), left!.sub(1)) });
    }
    return state.result();
  });
}

function loopOverTable(table: Table, body: Body, state: LoopState, test: Test): unknown {
  if (
    !recorder &&
    !table.columns[0]!.device &&
    !(test && state.leaves.some((leaf) => isTensor(leaf) && leaf.device))
  ) {
    const rows = table[Symbol.iterator]();
    return runLoop(() => rows.next().value ?? null, body, state, test);
  }
  if (!test) return scanTable((carry, x) => [body(carry, x), null], state, table, table.length)[0];
  // With one more row, there is one to trace the body on at any length.
  const padded = table.columns.map((column) =>
    column.pad(Array.from({ length: column.rank }, (_, axis) => [0, axis === 0 ? 1 : 0])),
  );
  const rowAt = (index: Tensor) => table.assemble(padded.map((column) => column.take(index, 0)));
  const range = new Range(0, table.length, 1);
  return loopOverRange(range, (carry, index) => body(carry, rowAt(index)), state, test);
}

function loopOverStream(source: Dataset | DataIterator, body: Body, state: LoopState, test: Test) {
  const iterator = source instanceof Dataset ? source.iterator() : source;
  if (recorder) return stageStreamLoop(iterator, body, state, test);
  try {
    return runLoop(() => iterator.pull(), body, state, test);
  } finally {
    if (iterator !== source) iterator.close();
  }
}

/** A range stays one of plain numbers until the loop shows that it is over tensors. */
function loopOverNumbers(range: Range, body: Body, state: unknown, test: Test): unknown {
  const { start, stop, step, count } = range as Record<keyof Range, unknown> as Record<
    string,
    number
  >;
  const effectCount = () => (recorder ? recorder.writes.length + recorder.effects.length : 0);
  const effectsBefore = effectCount();
  for (let turn = 0; ; turn++) {
    const index = start! + turn * step!;
    const leaves = Object(state) === state ? flattenNamed(state, 'state')[0] : [state];
    const onlyHasEffects = effectCount() > effectsBefore && !leaves.some(isData);
    let verdict: unknown = true;
    const hasTensor = leaves.some((leaf) => isTensor(leaf) || isTypedArray(leaf));
    if (hasTensor || onlyHasEffects || (test && isTensor((verdict = test(state as never))))) {
      return loopOverRange(
        new Range(index, stop!, step!),
        body,
        new LoopState(state, caller),
        test,
      );
    }
    if (!verdictOf(verdict, caller) || turn >= count!) return state;
    state = body(state as never, index as never);
  }
}

function loopOverIterable(iterable: Iterable<unknown>, body: Body, state: unknown, test: Test) {
  const iterator = iterable[Symbol.iterator]();
  try {
    while (goesOn(test, state)) {
      const { done, value } = iterator.next();
      if (done) break;
      state = body(state as never, value as never);
    }
    return state;
  } finally {
    // An iterator that was passed is the caller's, who may go on with it.
    if ((iterator as unknown) !== iterable) iterator.return?.();
  }
}

/** A loop over tensors whose elements are `Element`. */
type OverTensors<Source, Element, State> = [
  source: Source,
  body: (state: AsTensors<State>, element: Element) => OrPlain<State>,
  state: State,
  options?: ForLoopOptions<AsTensors<State>>,
];

/**
 * Replaces the state by `body(state, element)` for each element, and gives the last one. A trace
 * stages a loop over a tensor's rows, a dataset, its iterator, or a range with tensors in the state.
 * It unrolls a loop over any other iterable.
 */
export function forLoop<State, Element>(
  ...args: OverTensors<Dataset<Element> | DataIterator<Element> | Table<Element>, Element, State>
): AsTensors<State>;
export function forLoop<State>(
  ...args: OverTensors<Tensor | Variable | TypedArray, Tensor, State>
): AsTensors<State>;
export function forLoop<State>(
  range: Range,
  body: (
    state: NoInfer<StateOf<State>>,
    index: IfTensorIn<State, Tensor, number>,
  ) => OrPlain<State>,
  state: State,
  options?: ForLoopOptions<StateOf<State>>,
): StateOf<State>;
export function forLoop<State, Element>(
  iterable: Iterable<Element>,
  body: (state: State, element: Element) => State,
  state: State,
  options?: ForLoopOptions<State>,
): State;
export function forLoop<State, Columns extends object>(
  ...args: OverTensors<Columns, AsTensors<Columns>, State>
): AsTensors<State>;
export function forLoop(
  source: unknown,
  body: Body,
  state: unknown,
  options: { while?: Test } = {},
): unknown {
  const handler = handlerFor(caller, source);
  if (handler) return handler(source, body, state, options);
  requireFunction(body, caller);
  requireOptions(options, ['while'], caller);
  const test = options.while;
  if (test !== undefined) requireFunction(test, 'options.while');
  const tensorState = () => new LoopState(state, caller);

  if (source instanceof Dataset || source instanceof DataIterator) {
    return loopOverStream(source, body, tensorState(), test);
  }
  if (source instanceof Range) {
    return typeof source.count === 'number'
      ? loopOverNumbers(source, body, state, test)
      : loopOverRange(source, body, tensorState(), test);
  }
  if (source instanceof Table) return loopOverTable(source, body, tensorState(), test);
  if (Symbol.iterator in Object(source) && !isTypedArray(source)) {
    return loopOverIterable(source as Iterable<unknown>, body, state, test);
  }
  if (source instanceof Variable || kindOf(source) !== NodeKind.Leaf || holdsTensor(source, '')) {
    return loopOverTable(new Table(source, 'iterable'), body, tensorState(), test);
  }
  throw new ValueError(
    `forLoop: cannot loop over ${describe(source)}. Pass an iterable, a tensor, a dataset, or ` +
      'tj.builtins.range(n).',
  );
}
