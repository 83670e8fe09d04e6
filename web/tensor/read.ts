// Copies elements out of CPU tensors.
import { arrayClasses, isComplex, isHalf, type NumberArray, type TypedArray } from './dtype.js';
import type { Block } from './heap.js';
import { requireBlock, type NestedValues, type Scalar, type Tensor } from './tensor.js';
import { copyOut, mostShortCopyBytes, viewsTo } from './views.js';

// Engines make typed arrays up to this size without a buffer, many times faster.
const mostInlineBytes = 64;

/** A view of a CPU tensor's bytes, which holds until the next tensor is made. */
export function borrowBytes(tensor: Tensor, place: string): Uint8Array {
  const { spilled, address } = requireBlock(tensor, place);
  const start = tensor.offset + (spilled ? 0 : address);
  const end = start + tensor.type.bytes;
  return (spilled ?? viewsTo(end).bytes).subarray(start, end);
}

/** Like `borrowBytes`, in the array class of the tensor's dtype. */
export function borrowElements(tensor: Tensor, place: string): TypedArray {
  const { buffer, byteOffset, length } = borrowBytes(tensor, place);
  const ArrayOfDType = arrayClasses[tensor.dtype];
  return new ArrayOfDType(buffer, byteOffset, length / ArrayOfDType.BYTES_PER_ELEMENT);
}

function readSmallFloats(tensor: Tensor, block: Block): TypedArray {
  const { count, bytes, dtype } = tensor.type;
  const start = block.address + tensor.offset;
  const views = viewsTo(start + bytes);
  if (dtype === 'float32') {
    const [copy, source, first] = [new Float32Array(count), views.float32, start >>> 2];
    for (let index = 0; index < count; index++) copy[index] = source[first + index]!;
    return copy;
  }
  const [copy, source, first] = [new Float64Array(count), views.float64, start >>> 3];
  for (let index = 0; index < count; index++) copy[index] = source[first + index]!;
  return copy;
}

export function readData(tensor: Tensor, place: string): TypedArray {
  const block = requireBlock(tensor, place);
  const { dtype, bytes } = tensor.type;
  if (isHalf(dtype)) {
    const wide = tensor.astype('float32');
    const data = wide.data();
    wide.dispose();
    return data;
  }
  if (block.spilled) return borrowElements(tensor, place).slice();
  if (bytes <= mostInlineBytes && (dtype === 'float32' || dtype === 'float64')) {
    return readSmallFloats(tensor, block);
  }
  const start = block.address + tensor.offset;
  if (bytes > mostShortCopyBytes) return new arrayClasses[dtype](copyOut(start, bytes).buffer);
  const source = viewsTo(start + bytes).of(dtype);
  return source.slice(start / source.BYTES_PER_ELEMENT, (start + bytes) / source.BYTES_PER_ELEMENT);
}

/** Element `index` of data such as `readData` gives. */
export function valueAt(data: TypedArray, { dtype }: Tensor, index: number): Scalar {
  if (!isComplex(dtype)) return dtype === 'bool' ? data[index] !== 0 : data[index]!;
  const parts = data as NumberArray;
  return { re: parts[2 * index]!, im: parts[2 * index + 1]! };
}

export function valuesOf(tensor: Tensor, place: string): Scalar[] {
  const data = readData(tensor, place);
  const values = new Array<Scalar>(tensor.type.count);
  for (let index = 0; index < values.length; index++) values[index] = valueAt(data, tensor, index);
  return values;
}

export function nestedValues(values: Scalar[], shape: readonly number[]): NestedValues {
  let next = 0;
  const build = (axis: number): NestedValues =>
    axis === shape.length - 1
      ? values.slice(next, (next += shape[axis]!))
      : Array.from({ length: shape[axis]! }, () => build(axis + 1));
  return shape.length === 0 ? values[0]! : build(0);
}
