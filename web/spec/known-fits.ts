// Remembers which specs and values the core found to fit, by the tokens of one walk over both.
import { Variable } from '../function/variable.js';
import { hashOfTokens, sameTokens, Walk } from '../function/walk.js';
import { dtypeOfArray, isTypedArray } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/tensor.js';
import { typeOf } from '../tensor/type.js';
import { Spec } from './spec.js';

/** Its tokens stand for sizes too. It is sound unless the answer may depend on more than them. */
class TypeWalk extends Walk {
  protected override addInput({ type }: Tensor): void {
    this.putValue(type);
    if (type.dims !== null) this.isSound = false;
  }

  protected override visitRareLeaf(leaf: object): void {
    if (leaf instanceof Spec) {
      const { dtype, shape } = leaf;
      this.putKey(dtype);
      this.putNumber(shape?.length ?? -1);
      for (let axis = 0; shape && axis < shape.length; axis++) this.putValue(shape[axis]);
    } else if (leaf instanceof Variable) {
      this.addInput(leaf.current);
    } else if (isTypedArray(leaf)) {
      this.putValue(typeOf(dtypeOfArray(leaf), [leaf.length]));
    } else {
      this.append(null);
      this.isSound = false;
    }
  }
}

const mostTokens = 1 << 18;
const noVariables = new WeakSet<Variable>();
const known = new Map<number, unknown[]>();
let latest: unknown[] | null = null;
let tokenCount = 0;

function remember(tokens: unknown[]): void {
  // A function may hold on to anything.
  if (tokens.length > mostTokens || tokens.some((token) => typeof token === 'function')) return;
  tokenCount += tokens.length;
  if (tokenCount > mostTokens) {
    known.clear();
    tokenCount = tokens.length;
  }
  known.set(hashOfTokens(tokens), (latest = tokens));
}

/** Calls `check`, which throws for a misfit, unless it has passed the like of these before. */
export function checkOnce(specs: unknown, values: unknown, check: () => void): void {
  let walk;
  try {
    walk = new TypeWalk([specs, values], latest, noVariables);
  } catch {
    // The check meets the same fault, and gives its path the right name.
  }
  if (!walk?.isSound) return check();
  if (walk.isExpected) return;
  const tokens = known.get(hashOfTokens(walk.tokens));
  if (tokens && sameTokens(tokens, walk.tokens)) {
    latest = tokens;
  } else {
    check();
    remember(walk.tokens);
  }
}
