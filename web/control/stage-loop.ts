// Records one loop in the open trace.
import { recorder } from '../function/recorder.js';
import { Dim, type Size } from '../tensor/dim.js';
import { share, type Tensor } from '../tensor/tensor.js';
import { exchange, inRegion, type ControlExports } from './regions.js';
import type { LoopState } from './state.js';
import { isAlike, isTensor, isWeak, settled } from './values.js';

export interface LoopPlan {
  /** What the loop carries for itself. Without a length: its test, then the values of `locals`. */
  readonly own: readonly Tensor[];
  readonly length?: Size;
  readonly sequences?: readonly Tensor[];
  readonly reverse?: boolean;
  /** The words of sizes that each turn sets anew. */
  readonly locals?: readonly number[];
  /** Traces a turn, which advances the state. Gives the next `own`, then the values to stack. */
  turn(own: Tensor[], elements: Tensor[]): Tensor[];
}

/**
 * Leaves the last state in `state`, and gives the stacked values. The body is traced again after it
 * has shown which types the state's plain numbers take.
 */
export function stageLoop(state: LoopState, plan: LoopPlan): Tensor[] {
  const recording = recorder!;
  const { own, length, sequences = [], reverse = false, locals = [] } = plan;
  const loop = recording.core<ControlExports>().beginLoop();
  const enter = (values: readonly Tensor[], areSequences = false) =>
    exchange([values], (core) => core.enterLoop(loop, areSequences));
  const claimCount = recording.claims.length;
  const given = state.leaves;

  for (let initial = given; ; recording.core<ControlExports>().restartLoop(loop)) {
    // A number that the body hands on as it is stays out of the loop.
    const carried = [...initial.keys()].filter(
      (at) => isTensor(initial[at]) && !isWeak(initial[at]),
    );
    const carriedOf = (leaves: unknown[]) => carried.map((at) => leaves[at] as Tensor);
    const takeCarried = (values: Tensor[]) => {
      state.leaves = initial.slice();
      carried.forEach((at, index) => (state.leaves[at] = values[own.length + index]));
      return state.leaves;
    };
    const carries = enter([...own, ...carriedOf(initial)]);
    const before = takeCarried(carries);
    recording.claims.length = claimCount;
    const [turn, crossings] = inRegion(
      () => plan.turn(carries.slice(0, own.length), enter(sequences, true)),
      (outside) => share(enter([outside])[0]!),
    );

    const after = state.leaves as Tensor[];
    const moved = [...after.keys()].filter((at) => !Object.is(after[at], before[at]));
    const retyped = moved.filter((at) => !isAlike(before[at] as Tensor, after[at]!));
    const untyped = moved.filter((at) => isWeak(after[at]));
    if (retyped.length + untyped.length > 0) {
      initial = initial.slice();
      for (const at of retyped) {
        initial[at] = state.convert(given[at], after[at], at).broadcastTo(after[at]!.shape);
      }
      if (retyped.length === 0)
        for (const at of untyped) initial[at] = settled(given[at] as Tensor);
      continue;
    }

    const stacked = turn.splice(own.length);
    const nexts = [...turn, ...carriedOf(after), ...[...crossings.values()].map(({ end }) => end)];
    const results = exchange(
      [nexts, stacked],
      (core) => core.closeLoop(loop, length !== undefined, reverse),
      length instanceof Dim
        ? [recording.wordOf(length, state.caller)]
        : length === undefined
          ? locals
          : [length],
    );
    takeCarried(results);
    let next = carries.length;
    for (const [cell, { start, end }] of crossings) {
      if (end !== start) cell.value = share(results[next]!);
      next++;
    }
    return results.slice(next);
  }
}
