// scan: a loop over the rows of tensors that also stacks a result from each turn.
import { requireFunction, requireOptions } from '../checks.js';
import { ShapeError, ValueError } from '../errors.js';
import { inTrace } from '../function/in-trace.js';
import { unpromised } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import { Dim, type Size } from '../tensor/dim.js';
import { isTypedArray, type TypedArray } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/tensor.js';
import { stageLoop } from './stage-loop.js';
import { LoopState } from './state.js';
import { stackRows, Table } from './table.js';
import {
  describe,
  disagreement,
  isAlike,
  isData,
  isGrid,
  isTensor,
  toTensor,
  type AsTensors,
  type OrPlain,
} from './values.js';

export interface ScanOptions {
  /** The number of turns, where `xs` is null. */
  length?: Size;
  /** Whether to go from the last row to the first. Each `y` stays at the place of its `x`. */
  reverse?: boolean;
}

type Step = (carry: never, x: never) => unknown;

const remedy = 'Every turn of scan must give a y of the same structure, dtypes and shapes.';

function pairFrom(result: unknown): unknown[] {
  if (Array.isArray(result) && result.length === 2) return result;
  unpromised(result);
  throw new ValueError(
    `result: the body of scan must give [carry, y], but gave ${describe(result)}. For no y, use null.`,
    'result',
  );
}

/** The leaves of each turn's y. */
class Outputs {
  structure: Structure | undefined;

  leavesOf(y: unknown): unknown[] {
    this.structure ??= flattenNamed(y, 'y')[1];
    return leavesAt(this.structure, y, { isPrefix: false, root: 'y', remedy }).map((leaf, index) =>
      isData(leaf) ? toTensor(leaf, undefined, () => this.structure!.pathOf(index, 'y')) : leaf,
    );
  }
}

function stageScan(step: Step, state: LoopState, xs: Table | null, length: Size, reverse: boolean) {
  let [outputs, leaves]: [Outputs | null, unknown[]] = [null, []];
  const stacked = stageLoop(state, {
    own: [],
    sequences: xs?.columns ?? [],
    length,
    reverse,
    turn(_, elements) {
      const [carry, y] = pairFrom(step(state.tree(), (xs && xs.assemble(elements)) as never));
      state.advance(carry);
      leaves = (outputs = new Outputs()).leavesOf(y);
      return leaves.filter(isTensor);
    },
  });
  let next = 0;
  const ys = leaves.map((leaf) => (isTensor(leaf) ? stacked[next++] : leaf));
  return [state.result(), assemble(outputs!.structure!, ys)];
}

function runScan(step: Step, state: LoopState, xs: Table | null, length: number, reverse: boolean) {
  const outputs = new Outputs();
  const columns: unknown[][] = [];
  // The turns in which numbers in the state had not got their types yet.
  let untypedTurns = 0;
  for (let turn = 0; turn < length; turn++) {
    const x = xs && xs.gather(reverse ? length - 1 - turn : turn);
    const [carry, y] = pairFrom(step(state.tree(), x as never));
    const { changes } = state;
    state.advance(carry);
    if (state.changes > changes) untypedTurns = turn + 1;
    outputs.leavesOf(y).forEach((leaf, index) => (columns[index] ??= []).push(leaf));
  }
  const ys = columns.map((column, index) => {
    const last = column.at(-1);
    const rows = column.map((y, turn) => {
      if (isTensor(y) && isTensor(last)) {
        if (isAlike(y, last)) return y;
        if (turn < untypedTurns) return y.astype(last.dtype).broadcastTo(last.shape);
      }
      if (Object.is(y, last)) return y;
      const text = `is ${describe(y)} in turn ${turn}, but ${describe(last)} in the last. ${remedy}`;
      throw disagreement(outputs.structure!.pathOf(index, 'y'), y, last, text);
    });
    return isTensor(last) ? stackRows((reverse ? rows.reverse() : rows) as Tensor[]) : last;
  });
  return [state.result(), assemble(outputs.structure!, ys)];
}

export function scanTable(
  step: Step,
  state: LoopState,
  xs: Table | null,
  length: Size,
  reverse = false,
): unknown[] {
  const isOnDevice = [...state.leaves, ...(xs?.columns ?? [])].some((x) => isTensor(x) && x.device);
  // Without a turn, only a trace can tell what the results look like.
  if (!recorder && !isOnDevice && Number(length) > 0) {
    return runScan(step, state, xs, Number(length), reverse);
  }
  return inTrace(state.caller, () => stageScan(step, state, xs, length, reverse));
}

export function holdsTensor(tree: unknown, root: string): boolean {
  return flattenNamed(tree, root)[0].some((leaf) => isTensor(leaf) || isTypedArray(leaf));
}

/**
 * Calls `step(carry, x)`, which gives `[carry, y]`, for each row `x` of `xs` along axis 0. Gives the
 * last carry, and the `y` stacked. Over a plain array without tensors, the `y` come as an array.
 */
export function scan<Carry, X extends number | string | boolean | bigint, Y>(
  step: (carry: Carry, x: X) => readonly [Carry, Y],
  init: Carry,
  xs: readonly X[],
  options?: ScanOptions,
): [Carry, Y[]];
export function scan<Carry, Xs extends Tensor | TypedArray | object | null, Y>(
  step: (carry: AsTensors<Carry>, x: AsTensors<Xs>) => readonly [OrPlain<Carry>, Y],
  init: Carry,
  xs: Xs,
  options?: ScanOptions,
): [AsTensors<Carry>, AsTensors<Y>];
export function scan(step: Step, init: unknown, xs: unknown, options: ScanOptions = {}): unknown {
  requireFunction(step, 'scan');
  requireOptions(options, ['length', 'reverse'], 'scan');
  const { length, reverse = false } = options;
  if (xs === null || xs === undefined) {
    if (!(length instanceof Dim) && !(Number.isInteger(length) && length! >= 0)) {
      throw new ValueError('scan: without xs, give the number of turns, as in { length: 100 }.');
    }
    return scanTable(step, new LoopState(init, 'scan'), null, length!, reverse);
  }
  const isPlain =
    Array.isArray(xs) && !holdsTensor(xs, 'xs') && !(isGrid(xs) && holdsTensor(init, 'state'));
  const table = isPlain ? null : new Table(xs, 'xs');
  const count = table?.length ?? (xs as unknown[]).length;
  if (length !== undefined && Number(length) !== Number(count)) {
    throw new ShapeError(
      `scan: the length is ${String(length)}, but xs has ${String(count)} rows.`,
    );
  }
  if (table) return scanTable(step, new LoopState(init, 'scan'), table, count, reverse);

  const ys = (xs as unknown[]).slice();
  for (let turn = 0; turn < ys.length; turn++) {
    const at = reverse ? ys.length - 1 - turn : turn;
    [init, ys[at]] = pairFrom(step(init as never, ys[at] as never));
  }
  return [init, ys];
}
