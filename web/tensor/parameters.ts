// The types that the rows in src/ops may use for their parameters.
import type { Variable } from '../function/variable.js';
import type { Dim, Size } from './dim.js';
import type { TensorData } from './elements.js';
import type { Tensor } from './tensor.js';

export type { Size } from './dim.js';
export type { DType } from './dtype.js';

/** A plain number takes the dtype of the tensor that it meets. Arrays are copied into tensors. */
export type Operand = Tensor | Variable | Dim | TensorData;
/** Integers. */
export type Indices = Operand;
export type Sizes = Size | readonly Size[];
export type Axes = number | readonly number[];
/** One item of `get`: integers, a slice such as `'1:-1'` or `'...'`, or null for a new axis. */
export type Index = Indices | string | null;
export type Padding = 'SAME' | 'VALID' | number | readonly (number | readonly [number, number])[];
/** A list of `Count` tensors: a tuple, if that is a number of up to 16 written in the source. */
export type Tensors<Count extends number, Some extends Tensor[] = []> = number extends Count
  ? Tensor[]
  : Count extends Some['length']
    ? Some
    : Some['length'] extends 16
      ? Tensor[]
      : Tensors<Count, [...Some, Tensor]>;
