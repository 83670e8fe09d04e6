// whileLoop: turns for as long as a test holds.
import { requireFunction } from '../checks.js';
import { inTrace } from '../function/in-trace.js';
import { recorder } from '../function/recorder.js';
import type { LeafOf } from '../nest/types.js';
import type { Tensor } from '../tensor/tensor.js';
import { stageLoop } from './stage-loop.js';
import { LoopState } from './state.js';
import { flagOf, isTensor, verdictOf, type AsTensors, type OrPlain } from './values.js';

export type IfTensorIn<Tree, Yes, No> = [Extract<LeafOf<Tree>, Tensor>] extends [never] ? No : Yes;

/** A state as a body gets it where nothing else says whether the loop is over tensors. */
export type StateOf<State> = IfTensorIn<State, AsTensors<State>, State>;

type Step = (state: never) => unknown;

function loopOverTensors(first: unknown, test: Step, body: Step, state: LoopState): unknown {
  const turn = () => {
    state.advance(body(state.tree()));
    return test(state.tree());
  };
  let verdict = verdictOf(first, 'whileLoop');
  if (!recorder) {
    while (verdict === true) verdict = verdictOf(turn(), 'whileLoop');
    if (verdict === false) return state.result();
  }
  return inTrace('whileLoop', () => {
    const own = [flagOf(verdict, 'whileLoop')];
    stageLoop(state, { own, turn: () => [flagOf(turn(), 'whileLoop')] });
    return state.result();
  });
}

/**
 * Replaces the state by `body(state)` for as long as `test(state)` holds, and gives the last one.
 * Once the test gives a tensor, numbers in the state become tensors, and a trace stages the loop.
 */
export function whileLoop<State>(
  test: (state: NoInfer<StateOf<State>>) => Tensor | boolean,
  body: (state: NoInfer<StateOf<State>>) => OrPlain<State>,
  state: State,
): StateOf<State>;
export function whileLoop<State>(
  test: (state: State) => boolean,
  body: (state: State) => State,
  state: State,
): State;
export function whileLoop<State>(
  test: (state: AsTensors<State>) => Tensor,
  body: (state: AsTensors<State>) => OrPlain<State>,
  state: State,
): AsTensors<State>;
export function whileLoop(test: Step, body: Step, state: unknown): unknown {
  for (const step of [test, body]) requireFunction(step, 'whileLoop');
  let verdict;
  try {
    verdict = test(state as never);
  } catch (error) {
    // The test may be written for tensors, and have called a method of a number.
    const converted = error instanceof TypeError ? new LoopState(state, 'whileLoop') : null;
    if (!converted?.leaves.some(isTensor)) throw error;
    return loopOverTensors(test(converted.tree()), test, body, converted);
  }
  for (; !isTensor(verdict); verdict = test(state as never)) {
    if (verdict !== true && !verdictOf(verdict, 'whileLoop')) return state;
    state = body(state as never);
  }
  return loopOverTensors(verdict, test, body, new LoopState(state, 'whileLoop'));
}
