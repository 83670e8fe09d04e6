// The stage that makes levels small.
import { zeros, type Tensor } from '../../tensor/index.js';
import { regroupBits } from '../ops.js';
import type { EncodingStage } from '../stage.js';
import {
  checked,
  floats,
  inputShape,
  matching,
  noParams,
  product,
  requireWhole,
  type NoParams,
} from './checks.js';

/** How much of each int32 is used. */
export const wordBits = 28;

/**
 * Packs floats that hold integers from 0 to `2^bits - 1`. A word with any other value in it becomes
 * -1, which decodes to NaN. A `dummy_type_value` goes along for float64.
 */
export function bitpacking(
  bits: number,
): EncodingStage<{ bitpacked_values: Tensor; dummy_type_value?: Tensor }, NoParams> {
  requireWhole(bits, 'bits', 16);
  const wordsFor = (count: number) => Math.ceil((count * bits) / wordBits);
  return {
    name: 'bitpacking',
    settings: `${bits}`,
    compressibleTensorsKeys: [],
    commutesWithSum: false,
    decodeNeedsInputShape: true,
    getParams: noParams,
    encode(x) {
      const words = wordsFor(checked(x, 'x', floats).size);
      return {
        bitpacked_values: regroupBits(x, bits, wordBits, words, 'int32').reshape([words, 1]),
        ...(x.dtype !== 'float32' && { dummy_type_value: zeros([], x.dtype) }),
      };
    },
    decode({ bitpacked_values: packed, dummy_type_value: marker }, _params, _count, given) {
      const shape = inputShape(given);
      const count = product(shape);
      const words = matching(packed, 'bitpacked_values', ['int32'], [wordsFor(count), 1]);
      const dtype = marker ? checked(marker, 'dummy_type_value', floats).dtype : 'float32';
      return regroupBits(words, wordBits, bits, count, dtype).reshape(shape);
    },
  };
}
