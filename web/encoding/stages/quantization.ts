// The stages that round to evenly spaced levels. Levels keep the float dtype.
import { tensor, type Tensor } from '../../tensor/index.js';
import { dequantize, extremes, quantize } from '../ops.js';
import { randomKeys, type Seeded } from '../random-keys.js';
import type { EncodingStage } from '../stage.js';
import {
  checked,
  checkedKey,
  checkedOptions,
  floats,
  inputShape,
  matching,
  noParams,
  product,
  requireFlag,
  requireSetting,
  requireWhole,
  type NoParams,
} from './checks.js';

export interface RoundingOptions extends Seeded {
  /** True, the default, rounds at random without bias. False rounds to the nearest, ties to even. */
  stochastic?: boolean;
}

export interface QuantizationOptions extends RoundingOptions {
  /** A fixed range to clamp to, with which the stage commutes. By default, each input's own. */
  minMax?: readonly [min: number, max: number] | null;
}

type Quantized = { quantized_values: Tensor; min_max?: Tensor; seed?: Tensor };
export type QuantizationStage<Sent extends keyof Quantized = never> = EncodingStage<
  Quantized & Record<Sent, Tensor>,
  NoParams
>;

interface Scheme extends QuantizationOptions {
  isPerChannel?: boolean;
  /** Whether the receiver gets the seed, to take the noise out again. */
  sharesNoise?: boolean;
}

const channelShape = (shape: readonly number[]) => [product(shape.slice(0, -1)), shape.at(-1) ?? 1];

function quantization<Sent extends keyof Quantized>(name: string, bits: number, scheme: Scheme) {
  const { stochastic = true, isPerChannel = false, sharesNoise = false } = scheme;
  requireWhole(bits, 'bits', 16);
  requireFlag(stochastic, 'options.stochastic');
  const top = 2 ** bits - 1;
  const nextKey = randomKeys(scheme.seed, 1);
  const minMax = scheme.minMax && [...scheme.minMax];
  const fixedRange = ({ dtype }: Tensor) => minMax && tensor(minMax, { dtype });
  const stage: QuantizationStage = {
    name,
    settings: [bits, ...(minMax ?? [])].join(),
    compressibleTensorsKeys: ['quantized_values'],
    commutesWithSum: Boolean(minMax),
    decodeNeedsInputShape: isPerChannel,
    getParams: noParams,
    encode(x) {
      checked(x, 'x', floats);
      const values = isPerChannel ? x.reshape(channelShape(x.shape)) : x;
      const range = fixedRange(x) ?? extremes(isPerChannel ? values : x.reshape([x.size]));
      const seed = stochastic ? nextKey() : undefined;
      return {
        ...(!minMax && { min_max: range }),
        quantized_values: quantize(values, range, top, seed),
        ...(sharesNoise && { seed }),
      };
    },
    decode(encoded, _params, count, shape) {
      const levels = checked(encoded.quantized_values, 'quantized_values', floats);
      const table = isPerChannel ? channelShape(inputShape(shape)) : null;
      if (table) matching(levels, 'quantized_values', floats, table);
      const range =
        fixedRange(levels) ??
        matching(encoded.min_max, 'min_max', [levels.dtype], table ? [2, table[1]!] : [2]);
      const seed = sharesNoise ? checkedKey(encoded.seed) : undefined;
      const values = dequantize(levels, range, top, minMax ? (count ?? 1) : 1, seed);
      return table ? values.reshape(shape!) : values;
    },
  };
  return stage as QuantizationStage<Sent>;
}

/** `2^bits` levels between the least and the greatest element, or over a fixed range. */
export function uniformQuantization(bits = 8, options: QuantizationOptions = {}) {
  const { minMax } = checkedOptions(options, ['minMax', 'stochastic', 'seed']);
  if (minMax !== undefined && minMax !== null) {
    const isPair = Array.isArray(minMax) && minMax.length === 2 && minMax.every(Number.isFinite);
    const expected = '[min, max] of finite numbers, with min below max';
    requireSetting(isPair && minMax[0] < minMax[1], 'options.minMax', expected, minMax);
  }
  return quantization<never>('uniform_quantization', bits, options);
}

/** Stochastic levels whose noise the receiver takes out, so that it errs by half a step at most. */
export function prngQuantization(bits = 8, options: Seeded = {}) {
  const scheme = { ...checkedOptions(options, ['seed']), sharesNoise: true };
  return quantization<'min_max' | 'seed'>('prng_quantization', bits, scheme);
}

/** Like `uniformQuantization`, with a range for each position along the last axis. */
export function perChannelQuantization(bits = 8, options: RoundingOptions = {}) {
  const scheme = { ...checkedOptions(options, ['stochastic', 'seed']), isPerChannel: true };
  return quantization<'min_max'>('per_channel_quantization', bits, scheme);
}

/** Like `prngQuantization`, with a range for each position along the last axis. */
export function perChannelPrngQuantization(bits = 8, options: Seeded = {}) {
  const scheme = { ...checkedOptions(options, ['seed']), isPerChannel: true, sharesNoise: true };
  return quantization<'min_max' | 'seed'>('per_channel_prng_quantization', bits, scheme);
}
