// Tensors from host data, which is always copied.
import { ShapeError, ValueError } from '../errors.js';
import { spellGiven } from '../nest/spelling.js';
import { Dim, type Size } from './dim.js';
import {
  arrayClasses,
  bytesIn,
  checkDType,
  defaultFloat,
  dtypeOfArray,
  isComplex,
  isHalf,
  isTypedArray,
  type DType,
  type NumberArray,
  type TypedArray,
} from './dtype.js';
import { elementsOf, shapeOfNested, type TensorData } from './elements.js';
import { beginCall, Block } from './heap.js';
import { allocateTensor, handOver, share, Tensor, type Scalar } from './tensor.js';
import { checkedTypeOf, typeOf, type TensorType } from './type.js';
import { copyIn, mostShortCopyBytes, viewsTo } from './views.js';

export interface TensorOptions {
  /** The data is read in row-major order. It must have this many elements. */
  shape?: readonly Size[];
  dtype?: DType;
}

/** `elements` is in the array class of the type's dtype, or else holds its bytes. */
export function fromElements(type: TensorType, elements: TypedArray): Tensor {
  beginCall();
  const tensor = allocateTensor(type);
  const start = (tensor.storage as Block).address + tensor.offset;
  const isLong = type.bytes > mostShortCopyBytes;
  if (elements.BYTES_PER_ELEMENT === 1 || type.dtype === 'float16' || isLong) {
    if (elements.length > 0) copyIn(bytesIn(elements), start);
  } else if (elements.length > 0) {
    const target = viewsTo(start + type.bytes).of(type.dtype) as NumberArray;
    target.set(elements as NumberArray, start / target.BYTES_PER_ELEMENT);
  }
  return tensor;
}

/** Takes over `bytes` without a copy. They must not change, and are aligned to an element. */
export function adoptBytes(type: TensorType, bytes: Uint8Array): Tensor {
  const block = new Block(0, type.bytes);
  block.spilled = bytes;
  block.retain();
  return handOver(new Tensor(type, block, 0));
}

export function fromTypedArray(array: TypedArray): Tensor {
  return fromElements(checkedTypeOf(dtypeOfArray(array), [array.length]), array);
}

/** The type is that of a float32 or float64 scalar. */
export function fromNumber(type: TensorType, value: number): Tensor {
  beginCall();
  const tensor = allocateTensor(type);
  const start = (tensor.storage as Block).address + tensor.offset;
  if (type.bytes === 8) viewsTo(start + 8).float64[start >>> 3] = value;
  else viewsTo(start + 4).float32[start >>> 2] = value;
  return tensor;
}

function checkShape(shape: unknown): number[] {
  const sizes = Array.isArray(shape)
    ? Array.from(shape, (size: unknown) => (size instanceof Dim ? size.valueOf() : size))
    : null;
  if (sizes?.every((size) => Number.isSafeInteger(size) && (size as number) >= 0)) {
    return sizes.map((size) => Math.abs(size as number));
  }
  throw new ShapeError(
    `tensor: a shape is a list of whole numbers that are not negative, not ` +
      `${sizes ? `[${sizes.map(spellGiven).join(', ')}]` : spellGiven(shape)}.`,
  );
}

function converted(source: Tensor, dtype: DType | undefined): Tensor {
  if (dtype === undefined || dtype === source.dtype) return handOver(source);
  const result = source.astype(dtype);
  source.dispose();
  return result;
}

function typeHolding(dtype: DType, count: number, shape: number[]): TensorType {
  const type = checkedTypeOf(dtype, shape);
  if (type.count === count) return type;
  throw new ShapeError(
    `tensor: the shape [${shape.join(', ')}] takes ${type.count} elements, but the data has ` +
      `${count}. Correct the shape, or leave it out.`,
  );
}

function fromArray(array: TypedArray, shape: number[] | undefined, dtype: DType | undefined) {
  const own = dtypeOfArray(array);
  const { length } = array;
  const count = shape?.reduce((product, size) => product * size, 1);
  if (dtype && isComplex(dtype) && count !== length) {
    const pairs = new arrayClasses[dtype](length) as NumberArray;
    pairs.set(Array.prototype.map.call(array, Number) as number[]);
    return handOver(fromElements(typeHolding(dtype, length / 2, shape ?? [length >>> 1]), pairs));
  }
  return converted(fromElements(typeHolding(own, length, shape ?? [length]), array), dtype);
}

/**
 * A tensor with a copy of a number, nested arrays or a typed array. Typed arrays keep their dtype,
 * booleans give bool, bigints int64, `{ re, im }` a complex dtype, and numbers the default float.
 * For a complex dtype, a typed array holds interleaved parts.
 */
export function tensor(data: TensorData | Tensor, options: TensorOptions = {}): Tensor {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new ValueError(
      "tensor: the second argument is an object, as in tensor(data, { shape: [2, 3], dtype: 'int32' }).",
    );
  }
  for (const key in options) {
    if (key !== 'shape' && key !== 'dtype') {
      throw new ValueError(`tensor: there is no option ${key}. The options are shape and dtype.`);
    }
  }
  const dtype = options.dtype === undefined ? undefined : checkDType(options.dtype, 'tensor');
  if (data instanceof Tensor) {
    return converted(options.shape ? data.reshape(options.shape) : share(data), dtype);
  }
  const shape = options.shape === undefined ? undefined : checkShape(options.shape);
  if (isTypedArray(data)) return fromArray(data, shape, dtype);
  const nested = shapeOfNested(data);
  const { elements, dtype: own } = elementsOf(
    data,
    nested,
    dtype && isHalf(dtype) ? 'float64' : dtype,
  );
  const { count } = typeOf(own, nested);
  return converted(fromElements(typeHolding(own, count, shape ?? nested), elements), dtype);
}

const scalarTypes = { float32: typeOf('float32', []), float64: typeOf('float64', []) };

/** A tensor of rank 0. Pass one to a jitted function for a number that varies. */
export function scalar(value: Scalar | Dim, dtype?: DType): Tensor {
  const chosen = dtype ?? defaultFloat;
  if (typeof value === 'number' && (chosen === 'float32' || chosen === 'float64')) {
    return handOver(fromNumber(scalarTypes[chosen], value));
  }
  if (value instanceof Dim) return Tensor.prototype.astype.call(value as never, chosen);
  if (Array.isArray(value) || isTypedArray(value)) {
    throw new ShapeError('scalar: expected one value, but got an array. Use tj.tensor(array).');
  }
  return tensor(value, { dtype });
}
