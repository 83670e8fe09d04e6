// The shipped stages.
export { bitpacking } from './bitpacking.js';
export { clipByNorm, clipByValue, flatten, identity } from './plain.js';
export {
  perChannelPrngQuantization,
  perChannelQuantization,
  prngQuantization,
  uniformQuantization,
} from './quantization.js';
export { hadamard, kashin } from './rotation.js';
export { differenceBetweenIntegers, splitBySmallValue } from './sparse.js';
