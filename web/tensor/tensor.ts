// The Tensor class. Its op methods are added by ops.generated.ts.
/// <reference lib="esnext.disposable" preserve="true" />
import { callSite } from '../function/call-site.js';
import { ShapeError, TraceError, ValueError } from '../errors.js';
import { spellGiven } from '../nest/spelling.js';
import type { Device } from './device.js';
import { Dim } from './dim.js';
import type { Complex, DType, TypedArray } from './dtype.js';
import { Block, reserve, reservedOffset } from './heap.js';
import { formatTensor } from './print.js';
import { nestedValues, readData, valuesOf } from './read.js';
import type { TensorType } from './type.js';

/** What holds a tensor's elements: a block of CPU memory, a trace, or a buffer of some device. */
export interface Storage {
  /** One more tensor points at it. */
  retain(): void;
  release(): void;
  /** For all but a block: why the elements cannot be had at once. `place` starts the message. */
  refusal?(place: string): Error;
  readonly device?: Device;
}

export type Scalar = number | bigint | boolean | Complex;
export type NestedValues<Element = Scalar> = Element | NestedValues<Element>[];

/** A place in a message is a path, or else the name of what was asked. */
export const pathIn = (place: string) =>
  /^(result|value|state)$|^[a-z]\w*[.[]/.test(place) ? place : '';

export const disposed: Storage = {
  retain() {},
  release() {},
  refusal: (place) =>
    new ValueError(
      `${place}: this tensor was disposed, by dispose(), using or tidy. Dispose it later, or ` +
        'not at all: tensors that are dropped free themselves.',
      pathIn(place),
    ),
};

/** The tensors that the innermost `tidy` will dispose. */
export const tidying: { tensors: Tensor[] | null } = { tensors: null };

/** An immutable array of numbers. Nobody has to free one. */
export class Tensor {
  /** @internal */
  declare readonly type: TensorType;
  /** @internal */
  declare storage: Storage;
  /** @internal In bytes within a block; in a trace, the node. */
  declare readonly offset: number;

  /** @internal The storage must count it already. */
  constructor(type: TensorType, storage: Storage, offset: number) {
    this.type = type;
    this.storage = storage;
    this.offset = offset;
  }

  get [Symbol.toStringTag](): 'Tensor' {
    return 'Tensor';
  }

  get dtype(): DType {
    return this.type.dtype;
  }

  /** In a trace, reading one of these numbers pins the trace to it. See `dim`. */
  get shape(): readonly number[] {
    return this.type.shape;
  }

  get rank(): number {
    return this.type.shape.length;
  }

  /** The number of elements. In a trace, reading it pins every size. */
  get size(): number {
    const { dims, count } = this.type;
    if (dims === null) return count;
    const site = callSite(Object.getOwnPropertyDescriptor(Tensor.prototype, 'size')!.get!);
    return dims.reduce((product, dim) => product * dim.pin(site), 1);
  }

  /** The size of an axis, in a form that shapes and ops accept and that pins no trace. */
  dim(axis: number): Dim {
    const { shape, dims } = this.type;
    if (!Number.isInteger(axis) || axis < -shape.length || axis >= shape.length) {
      throw new ShapeError(
        `dim: ${this.type.toString()} has no axis ${spellGiven(axis)}. Its rank is ${shape.length}.`,
      );
    }
    return dims ? dims.at(axis)! : new Dim(shape.at(axis)!, null);
  }

  /**
   * A copy of the elements in row-major order. Bools are 0 and 1, complex numbers are interleaved,
   * and 16-bit floats widen to a Float32Array.
   */
  data<Data extends TypedArray = TypedArray>(): Data {
    return readData(this, 'data()') as Data;
  }

  /** `data()` for a tensor on any device. */
  async read<Data extends TypedArray = TypedArray>(): Promise<Data> {
    if (!this.storage.device) return readData(this, 'read()') as Data;
    const copy = await this.toCpu();
    const data = copy.data<Data>();
    copy.dispose();
    return data;
  }

  /** The GPU that holds it, or null. */
  get device(): Device | null {
    return this.storage.device ?? null;
  }

  /** The same values on a GPU. Whatever takes the result runs there. */
  to(device: Device): Tensor {
    if (typeof device?.receive === 'function') return handOver(device.receive(this));
    throw new ValueError('to: expected a GPU from `await tj.webgpu()`. For the CPU, use toCpu().');
  }

  /** The same values on the CPU. */
  async toCpu(): Promise<Tensor> {
    requireElements(this, 'toCpu()');
    return this.storage.device?.download(this) ?? share(this);
  }

  /** The elements as nested arrays. */
  toArray<Values extends NestedValues = NestedValues>(): Values {
    return nestedValues(valuesOf(this, 'toArray()'), this.shape) as Values;
  }

  /** The one element. Name its type, as in `item<bigint>()`, if it is not a number. */
  item<Element extends Scalar = number>(): Element {
    if (this.type.count !== 1) {
      requireBlock(this, 'item()');
      throw new ShapeError(
        `item(): expected one element, but ${this.type.toString()} has ${this.size}. Use ` +
          'toArray() or data(), or reduce it first.',
      );
    }
    return valuesOf(this, 'item()')[0] as Element;
  }

  /** Frees the memory now, which is faster than leaving it to the collector. */
  dispose(): void {
    const { storage } = this;
    this.storage = disposed;
    storage.release();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return formatTensor(this);
  }

  toJSON(): NestedValues {
    return this.toArray();
  }

  /** @internal */
  [Symbol.toPrimitive](hint: string): Scalar | string {
    if (hint === 'string') return this.toString();
    requireBlock(this, 'Used as a JavaScript number');
    return hint === 'default' && this.size !== 1 ? this.toString() : this.item();
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

/** @internal Whether its values exist, on the CPU or a device: it is not traced or disposed. */
export function hasElements({ storage }: Tensor): boolean {
  return storage instanceof Block || storage.device !== undefined;
}

export function requireElements(tensor: Tensor, place: string): void {
  if (!hasElements(tensor)) throw tensor.storage.refusal!(place);
}

export function requireBlock(tensor: Tensor, place: string): Block {
  const { storage } = tensor;
  if (storage instanceof Block) return storage;
  throw storage.refusal!(place);
}

/** A tensor whose elements are still to be written. Its block is resident and pinned. */
export function allocateTensor(type: TensorType): Tensor {
  return new Tensor(type, reserve(type.bytes), reservedOffset);
}

/** The same bytes under a handle that is disposed on its own. */
export function share(tensor: Tensor, type = tensor.type): Tensor {
  tensor.storage.retain();
  return new Tensor(type, tensor.storage, tensor.offset);
}

/** Marks a new tensor as the user's, which `tidy` may then dispose. */
export function handOver(tensor: Tensor): Tensor {
  tidying.tensors?.push(tensor);
  return tensor;
}

function refuseArrayHabit(tensor: Tensor, key: string | symbol): void {
  const isIndex = typeof key === 'string' && /^\d+$/.test(key);
  if (!isIndex && (key in tensor || !(key in Uint8Array.prototype))) return;
  const cure = isIndex ? `x.get(${key})` : key === 'length' ? 'x.dim(0) or x.shape[0]' : 'ops';
  throw new TraceError(
    'A typed array reaches a traced function as an immutable tensor, which has no ' +
      `${isIndex ? `element [${key}]` : String(key)}. Use ${cure}, or pass a plain array to ` +
      'make its values static.',
  );
}

const arrayHabits: ProxyHandler<Tensor> = {
  get(tensor, key, receiver): unknown {
    refuseArrayHabit(tensor, key);
    return Reflect.get(tensor, key, receiver);
  },
  set(tensor, key, value) {
    refuseArrayHabit(tensor, key);
    return Reflect.set(tensor, key, value);
  },
};

/** A tensor that stands in for a typed array, and says so when it is treated as one. */
export function inPlaceOfArray(tensor: Tensor): Tensor {
  return new Proxy(tensor, arrayHabits);
}
