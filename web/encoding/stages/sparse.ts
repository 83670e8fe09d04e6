// The stages for vectors that are mostly zero.
import { ValueError } from '../../errors.js';
import { zeros, type Tensor } from '../../tensor/index.js';
import { countLarge, countMisplaced, differences, takeLarge } from '../ops.js';
import type { EncodingStage } from '../stage.js';
import {
  checked,
  floats,
  inputShape,
  integers,
  matching,
  noParams,
  requireSetting,
  type NoParams,
} from './checks.js';
import type { SingleOutputStage } from './plain.js';

const reals = [...floats, ...integers];

/** Sends the elements of a vector whose magnitude exceeds the threshold, and their indices. */
export function splitBySmallValue(
  threshold = 1e-8,
): EncodingStage<{ indices: Tensor; non_zero_values: Tensor }, NoParams> {
  const isValid = Number.isFinite(threshold) && threshold >= 0;
  requireSetting(isValid, 'threshold', 'a finite number that is not negative', threshold);
  return {
    name: 'split_by_small_value',
    compressibleTensorsKeys: ['non_zero_values', 'indices'],
    commutesWithSum: false,
    decodeNeedsInputShape: true,
    hasDataDependentShapes: true,
    getParams: noParams,
    encode(x) {
      const count = countLarge(checked(x, 'x', reals, [1]), threshold).item();
      const [indices, values] = takeLarge(x, threshold, count);
      return { indices, non_zero_values: values };
    },
    decode(encoded, _params, _count, shape) {
      const length = inputShape(shape, [1])[0]!;
      const indices = checked(encoded.indices, 'indices', ['int32'], [1]);
      const values = matching(encoded.non_zero_values, 'non_zero_values', reals, [indices.size]);
      if (countMisplaced(indices, length).item() > 0) {
        throw new ValueError(`indices: they must ascend from 0 to below ${length}.`, 'indices');
      }
      return zeros([length], values.dtype).scatterAdd(indices, values);
    },
  };
}

/** Sends each element of an integer vector less the one before it. */
export function differenceBetweenIntegers(): SingleOutputStage<'difference_between_integers'> {
  const key = 'difference_between_integers';
  return {
    name: key,
    compressibleTensorsKeys: [key],
    commutesWithSum: false,
    decodeNeedsInputShape: false,
    getParams: noParams,
    encode: (x) => ({ [key]: differences(checked(x, 'x', integers, [1])) }),
    decode: ({ [key]: steps }) =>
      checked(steps, key, integers, [1]).cumulativeSum(0, { dtype: steps.dtype }),
  };
}
