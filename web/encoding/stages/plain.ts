// The stages that keep their input, or clip it.
import type { Tensor } from '../../tensor/index.js';
import { clipNorm, clipValues } from '../ops.js';
import type { EncodingStage } from '../stage.js';
import {
  checked,
  floats,
  inputShape,
  noParams,
  requirePositive,
  requireSetting,
  type NoParams,
} from './checks.js';

export type SingleOutputStage<Key extends string> = EncodingStage<Record<Key, Tensor>, NoParams>;

function decodedAsIs<Key extends string>(
  name: string,
  key: Key,
  change: (x: Tensor) => Tensor,
): SingleOutputStage<Key> {
  return {
    name,
    compressibleTensorsKeys: [key],
    commutesWithSum: true,
    decodeNeedsInputShape: false,
    getParams: noParams,
    encode: (x) => ({ [key]: change(x) }) as Record<Key, Tensor>,
    decode: (encoded) => checked(encoded[key], key),
  };
}

/** Sends a tensor unchanged. */
export function identity() {
  return decodedAsIs('identity', 'identity_values', (x) => checked(x, 'x'));
}

/** Reshapes to a vector. */
export function flatten(): SingleOutputStage<'flattened_values'> {
  return {
    ...decodedAsIs('flatten', 'flattened_values', (x) => checked(x, 'x').reshape([x.size])),
    decodeNeedsInputShape: true,
    decode: (encoded, _params, _count, shape) =>
      checked(encoded.flattened_values, 'flattened_values').reshape(inputShape(shape)),
  };
}

/** Shrinks a tensor whose Euclidean norm exceeds `norm` to that norm. */
export function clipByNorm(norm: number) {
  requirePositive(norm, 'norm');
  return decodedAsIs('clip_by_norm', 'clipped_values', (x) =>
    clipNorm(checked(x, 'x', floats), norm),
  );
}

/** Clamps each element. An infinity becomes NaN. */
export function clipByValue(min: number, max: number) {
  requireSetting(typeof min === 'number' && min < Infinity, 'min', 'a number', min);
  const isMaxValid = typeof max === 'number' && max >= min && max > -Infinity;
  requireSetting(isMaxValid, 'max', `a number of at least ${min}`, max);
  return decodedAsIs('clip_by_value', 'clipped_values', (x) =>
    clipValues(checked(x, 'x', floats), min, max),
  );
}
