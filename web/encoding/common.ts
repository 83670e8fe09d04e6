// The encoders that most uses need.
import { EncoderComposer } from './composer.js';
import type { Encoder } from './encoder.js';
import type { Seeded } from './random-keys.js';
import * as stages from './stages/index.js';
import type { QuantizationOptions } from './stages/quantization.js';

/** Sends a tensor as it is. */
export function identity(): Encoder {
  return new EncoderComposer(stages.identity()).make();
}

function packedLevels(bits: number, options: QuantizationOptions): EncoderComposer {
  const quantization = stages.uniformQuantization(bits, options);
  return new EncoderComposer(stages.bitpacking(bits)).addParent(quantization, 'quantized_values');
}

/** Flattens, quantizes to `bits` bits, and packs them. */
export function uniformQuantization(bits = 8, options: QuantizationOptions = {}): Encoder {
  return packedLevels(bits, options).addParent(stages.flatten(), 'flattened_values').make();
}

/** Rotates before it quantizes, so that outliers do not widen the range. Sums stay rotated. */
export function hadamardQuantization(bits = 8, options: Seeded = {}): Encoder {
  const rotation = stages.hadamard(options);
  return packedLevels(bits, options)
    .addParent(rotation, 'hadamard_values')
    .addParent(stages.flatten(), 'flattened_values')
    .make();
}
