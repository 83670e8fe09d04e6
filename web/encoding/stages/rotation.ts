// The stages that spread a vector's energy evenly, so that its range is small.
import type { Tensor } from '../../tensor/index.js';
import { kashinCoefficients, rotate, unrotate } from '../ops.js';
import { randomKeys, type Seeded } from '../random-keys.js';
import type { EncodingStage } from '../stage.js';
import {
  checked,
  checkedKey,
  checkedOptions,
  floats,
  inputShape,
  matching,
  requireFlag,
  requirePositive,
  requireSetting,
  requireWhole,
} from './checks.js';

export type RotationStage<Key extends string> = EncodingStage<
  Record<Key, Tensor>,
  { seed: Tensor }
>;

function rotation<Key extends string>(
  name: string,
  key: Key,
  { seed, fullest }: Seeded & { fullest: number },
  transform: (rows: Tensor, seed: Tensor, padded: number) => Tensor,
): RotationStage<Key> {
  const nextKey = randomKeys(seed);
  const sizesFor = (shape: readonly number[]) => {
    const length = shape.at(-1)!;
    const power = length > 1 ? 2 ** (32 - Math.clz32(length - 1)) : 1;
    const padded = length / power > fullest ? 2 * power : power;
    return { rows: shape.length === 2 ? shape[0]! : 1, length, padded };
  };
  return {
    name,
    compressibleTensorsKeys: [key],
    commutesWithSum: true,
    decodeNeedsInputShape: true,
    getParams() {
      const drawn = nextKey();
      return [{ seed: drawn }, { seed: drawn }];
    },
    encode(x, params) {
      const { rows, length, padded } = sizesFor(checked(x, 'x', floats, [1, 2]).shape);
      const values = transform(x.reshape([rows, length]), checkedKey(params?.seed), padded);
      return { [key]: values } as Record<Key, Tensor>;
    },
    decode(encoded, params, _count, given) {
      const shape = inputShape(given, [1, 2]);
      const { rows, length, padded } = sizesFor(shape);
      const values = matching(encoded[key], key, floats, [rows, padded]);
      return unrotate(values, checkedKey(params?.seed), length).reshape(shape);
    },
  };
}

/** Rotates `[n]` or each row of `[b, n]` at random, padded to a power of two. */
export function hadamard(options: Seeded = {}) {
  const { seed } = checkedOptions(options, ['seed']);
  return rotation('hadamard', 'hadamard_values', { seed, fullest: 1 }, rotate);
}

export interface KashinOptions extends Seeded {
  /** From 1 to 100; 3 by default. */
  numIters?: number;
  /** What each iteration multiplies the clipping limit by; 0.9 by default. */
  eta?: number;
  /** The first limit is `‖x‖ / √(delta · n)`; 1 by default. */
  delta?: number;
  /** Whether the last iteration clips too, which loses a little. */
  lastIterClip?: boolean;
  /** The padded length doubles if more than this share of it is data; 0.85 by default. */
  paddingThreshold?: number;
}

/** Like `hadamard`, with a still smaller range, from clipped rotations of what is left over. */
export function kashin(options: KashinOptions = {}) {
  checkedOptions(options, ['numIters', 'eta', 'delta', 'lastIterClip', 'paddingThreshold', 'seed']);
  const { numIters = 3, eta = 0.9, delta = 1, lastIterClip = false } = options;
  const { paddingThreshold: fullest = 0.85, seed } = options;
  requireWhole(numIters, 'options.numIters', 100);
  requirePositive(eta, 'options.eta');
  requireSetting(eta < 1, 'options.eta', 'a number below 1', eta);
  requirePositive(delta, 'options.delta');
  requireFlag(lastIterClip, 'options.lastIterClip');
  requirePositive(fullest, 'options.paddingThreshold');
  return rotation('kashin', 'kashin_hadamard_values', { seed, fullest }, (rows, key, padded) =>
    kashinCoefficients(rows, key, padded, numIters, eta, delta, lastIterClip),
  );
}
