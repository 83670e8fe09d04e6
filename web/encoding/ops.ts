// The composites of src/encoding. Each is recorded in a trace, and is a cached trace outside one.
import { defineOp } from '../function/op.js';
import type { DType } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/index.js';

type Giving<Parameters extends unknown[], Result = Tensor> = (...args: Parameters) => Result;

const define = <Parameters extends unknown[]>(name: string) =>
  defineOp<Giving<Parameters>>(name, 'o', false, false);

/** Of `[rows, n]`, to `[rows, padded]`. */
export const rotate = define<[x: Tensor, key: Tensor, padded: number]>('rotate');
export const unrotate = define<[y: Tensor, key: Tensor, length: number]>('unrotate');
export const kashinCoefficients =
  define<
    [
      x: Tensor,
      key: Tensor,
      padded: number,
      numIters: number,
      eta: number,
      delta: number,
      lastIterClip: boolean,
    ]
  >('kashin');

/** `[2]` for a vector, and `[2, columns]` for a matrix. */
export const extremes = define<[x: Tensor]>('extremes');
/** Stochastic if there is a key. */
export const quantize = define<[x: Tensor, range: Tensor, top: number, key?: Tensor]>('quantize');
export const dequantize =
  define<[levels: Tensor, range: Tensor, top: number, count: Tensor | number, key?: Tensor]>(
    'dequantize',
  );
/** A vector of `count`. A field out of range spoils what it touches, as -1 or NaN. */
export const regroupBits =
  define<[x: Tensor, fromBits: number, toBits: number, count: number, dtype: DType]>('regroupBits');

export const clipNorm = define<[x: Tensor, norm: number]>('clipByNorm');
export const clipValues = define<[x: Tensor, min: number, max: number]>('clipByValue');

export const countLarge = define<[x: Tensor, threshold: number]>('countLarge');
export const takeLarge = defineOp<
  Giving<[x: Tensor, threshold: number, count: number], [indices: Tensor, values: Tensor]>
>('takeLarge', 'o', true, false);
/** How many indices fail to ascend from 0 to below `length`. */
export const countMisplaced = define<[indices: Tensor, length: number]>('countMisplaced');
export const differences = define<[x: Tensor]>('differences');
