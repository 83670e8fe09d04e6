// The part of a trace that is the body of a loop or a side of a branch. Variables and the order of
// effects cross into it as cells, when it first touches them.
import { LimitError } from '../errors.js';
import { recorder, type Cell } from '../function/recorder.js';
import { Request } from '../function/wire.js';
import type { Tensor } from '../tensor/tensor.js';

// Within what a saved function may have.
const mostNesting = 60;

/** src/bindings/control.cpp */
export interface ControlExports {
  beginLoop(): number;
  restartLoop(loop: number): void;
  beginBranch(): number;
  addLocalSize(): number;
  enterLoop(loop: number, areSequences: boolean): number;
  closeLoop(loop: number, isScan: boolean, backwards: boolean): number;
  closeBranch(branch: number): number;
  addHostCall(callback: number): number;
}

/** Sends lists of tensors and then `words` to one of those, and gives its tensors. */
export function exchange(
  lists: readonly (readonly Tensor[])[],
  call: (core: ControlExports) => number,
  words: readonly number[] = [],
): Tensor[] {
  const core = recorder!.core<ControlExports>();
  const request = new Request();
  for (const list of lists) recorder!.writeValues(request, list, 'Control flow');
  for (const word of words) request.add(word);
  request.send();
  return recorder!.readValues(call(core));
}

/** What a cell held outside a region, at its start, and at its end. */
export interface Crossing {
  readonly outside: Tensor;
  readonly start: Tensor;
  end: Tensor;
}

/**
 * Traces `body`, and leaves every cell as it was. `enter` gives what a cell holds at the start.
 * Gives the result, and the cells that it touched in the order of those calls.
 */
export function inRegion<Result>(
  body: () => Result,
  enter = (outside: Tensor) => outside,
): [Result, Map<Cell, Crossing>] {
  const { regions } = recorder!;
  if (regions.length === mostNesting) {
    throw new LimitError(
      `Staged loops and branches may nest ${mostNesting} deep at most. A trace follows both sides ` +
        'of a cond, so write a recursion as a whileLoop.',
    );
  }
  const crossings = new Map<Cell, Crossing>();
  regions.push((cell) => {
    if (crossings.has(cell)) return;
    const outside = cell.value;
    const start = (cell.value = enter(outside));
    crossings.set(cell, { outside, start, end: start });
  });
  try {
    return [body(), crossings];
  } finally {
    regions.pop();
    for (const [cell, crossing] of crossings) {
      crossing.end = cell.value;
      cell.value = crossing.outside;
    }
  }
}
