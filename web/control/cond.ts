// cond: one of two functions, chosen now or when the trace runs.
import { requireFunction } from '../checks.js';
import { inTrace } from '../function/in-trace.js';
import { unpromised } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { assemble, flattenNamed, leavesAt } from '../nest/structure.js';
import { share, Tensor } from '../tensor/tensor.js';
import { exchange, inRegion, type ControlExports } from './regions.js';
import {
  describe,
  disagreement,
  isAlike,
  isData,
  isTensor,
  isWeak,
  toTensor,
  verdictOf,
  type AsTensors,
  type OrPlain,
} from './values.js';

const remedy = 'onFalse must give the structure, dtypes and shapes that onTrue gives.';

/** A plain number on one side takes the dtype of the other. */
function pair(sides: [unknown, unknown], path: () => string): Tensor[] {
  let [first, second] = sides;
  if (sides.every(isData)) {
    const like = sides.find((side) => isTensor(side) && !isWeak(side)) as Tensor | undefined;
    const both = ([first, second] = sides.map((side) => {
      const value = toTensor(side, like?.dtype, path);
      // It is a number in a loop's state, which is still to get its shape.
      return like && isWeak(side) ? value.broadcastTo(like.shape) : value;
    }));
    if (isAlike(both[0]!, both[1]!)) return both;
  }
  const text = `onTrue gives ${describe(first)}, but onFalse gives ${describe(second)}. ${remedy}`;
  throw disagreement(path(), first, second, text);
}

function stageBranch(test: Tensor, onTrue: () => unknown, onFalse: () => unknown): unknown {
  const { claims } = recorder!;
  const branch = recorder!.core<ControlExports>().beginBranch();
  const claimCount = claims.length;
  const [[leaves, structure], trueCells] = inRegion(() =>
    flattenNamed(unpromised(onTrue()), 'result'),
  );
  claims.length = claimCount;
  const [other, falseCells] = inRegion(() => unpromised(onFalse()));

  const places: number[] = [];
  const pairs: Tensor[][] = [];
  leavesAt(structure, other, { isPrefix: false, root: 'result', remedy }).forEach((leaf, at) => {
    if (Object.is(leaf, leaves[at]) && (isWeak(leaf) || !isData(leaf))) return;
    places.push(at);
    pairs.push(pair([leaves[at], leaf], () => structure.pathOf(at, 'result')));
  });
  const cells = [...new Set([...trueCells.keys(), ...falseCells.keys()])].filter((cell) => {
    const ends = [trueCells, falseCells].map((side) => side.get(cell)?.end ?? cell.value);
    return ends.some((end) => end !== cell.value) && pairs.push(ends);
  });
  const sides = [0, 1].map((side) => pairs.map((both) => both[side]!));
  const results = exchange([[test], ...sides], (core) => core.closeBranch(branch));
  places.forEach((at, index) => (leaves[at] = results[index]));
  cells.forEach((cell, index) => (cell.value = share(results[places.length + index]!)));
  return assemble(structure, leaves);
}

/**
 * What `onTrue()` or `onFalse()` gives. With a traced test, both are traced and one runs. With any
 * tensor for a test, numbers and booleans among the results become tensors.
 */
export function cond<Result>(
  test: Tensor,
  onTrue: () => Result,
  onFalse: () => OrPlain<Result>,
): AsTensors<Result>;
export function cond<Result>(test: boolean, onTrue: () => Result, onFalse: () => Result): Result;
export function cond<Result>(
  test: Tensor | boolean,
  onTrue: () => Result,
  onFalse: () => Result,
): Result | AsTensors<Result>;
export function cond(test: unknown, onTrue: () => unknown, onFalse: () => unknown): unknown {
  for (const side of [onTrue, onFalse]) requireFunction(side, 'cond');
  const verdict = verdictOf(test, 'cond');
  if (isTensor(verdict)) return inTrace('cond', () => stageBranch(verdict, onTrue, onFalse));
  const result = verdict ? onTrue() : onFalse();
  if (!isTensor(test) || isTensor(result)) return result;
  const [leaves, structure] = flattenNamed(result, 'result');
  const convert = (leaf: unknown) =>
    isData(leaf) && !isTensor(leaf) ? toTensor(leaf, undefined, () => 'result') : leaf;
  return assemble(structure, leaves.map(convert));
}
