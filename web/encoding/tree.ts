// One call for a whole tree of tensors. Traces are kept with the encoder, by spec.
import type { Variable } from '../function/variable.js';
import type { ReplaceLeaves } from '../nest/types.js';
import { specOf } from '../spec/check.js';
import type { Spec } from '../spec/spec.js';
import type { TypedArray } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/index.js';
import type { Payload } from './bundle.js';
import { SimpleEncoder } from './simple.js';
import type { EncoderChoice } from './wrapper.js';

/** Encodes each leaf on its own. Gives the payload, and the state for the next call. */
export function encodeTree(
  encoder: EncoderChoice,
  tree: unknown,
  state?: readonly Tensor[] | null,
): [payload: Payload, state: Tensor[]] {
  return new SimpleEncoder(encoder, specOf(tree)).encode(tree, state);
}

/** The inverse of `encodeTree`. `like` is the tree to expect, with tensors or their specs. */
export function decodeTree<Tree>(encoder: EncoderChoice, payload: Readonly<Payload>, like: Tree) {
  type Decoded = ReplaceLeaves<Tree, Spec | Variable | TypedArray, Tensor>;
  return new SimpleEncoder(encoder, specOf(like as unknown)).decode(payload) as Decoded;
}
