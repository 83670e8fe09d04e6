// Mutable state that jitted functions keep live.
import { settled } from '../control/values.js';
import { DTypeError, ShapeError } from '../errors.js';
import { fits } from '../spec/spec.js';
import { tensor } from '../tensor/create.js';
import { isTypedArray, type DType, type TypedArray } from '../tensor/dtype.js';
import type { TensorData } from '../tensor/elements.js';
import { Block } from '../tensor/heap.js';
import { disposed, handOver, share, Tensor } from '../tensor/tensor.js';
import type { TensorType } from '../tensor/type.js';
import { recorder, Recorder } from './recorder.js';

/** A tensor that can be replaced. Its dtype and shape stay as they were made. */
export class Variable {
  /** @internal Its own handle. Within a trace, the recorder knows the value instead. */
  current: Tensor;

  /** @internal */
  constructor(initial: Tensor) {
    this.current = initial;
  }

  get [Symbol.toStringTag](): 'Variable' {
    return 'Variable';
  }

  /** @internal */
  get type(): TensorType {
    return this.current.type;
  }

  get dtype(): DType {
    return this.current.dtype;
  }

  get shape(): readonly number[] {
    return this.current.shape;
  }

  /** The value now. Later assignments do not change the tensor that this gives. */
  get value(): Tensor {
    if (recorder) return handOver(share(recorder.cellOf(this).value));
    return handOver(share(usable(this.current, 'Variable.value')));
  }

  /** Replaces the value. Numbers and arrays take the Variable's dtype. */
  assign(value: Tensor | Variable | TensorData): void {
    const next = ownCopy(value, this.dtype, 'assign');
    if (next.type !== this.type && !fits(this.type, next.type)) {
      const [Refusal, cure] =
        next.dtype === this.dtype ? [ShapeError, 'reshape or broadcastTo'] : [DTypeError, 'astype'];
      next.dispose();
      throw new Refusal(
        `assign: the Variable holds ${this.type.toString()}, but got ${next.type.toString()}. ` +
          `Convert the value with ${cure}.`,
      );
    }
    if (recorder) {
      recorder.write(this, next);
    } else {
      usable(this.current, 'assign');
      this.replace(next);
    }
  }

  /** @internal Takes over the handle. The old bytes are reused if no tensor shares them. */
  replace(next: Tensor): void {
    this.current.dispose();
    this.current = next;
  }

  dispose(): void {
    this.current.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return `Variable ${this.current.toString().replace(/\n(?=.)/g, `\n${' '.repeat(9)}`)}`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

function usable(value: Tensor, place: string): Tensor {
  const { storage } = value;
  if (storage instanceof Block || storage === recorder) return value;
  if (storage === disposed || storage instanceof Recorder) throw storage.refusal!(place);
  return value;
}

function ownCopy(value: Tensor | Variable | TensorData, dtype: DType | undefined, place: string) {
  if (value instanceof Tensor) return share(settled(usable(value, place), dtype));
  const made = value instanceof Variable ? value.value : tensor(value, { dtype });
  const own = share(made);
  made.dispose();
  return own;
}

/** A Variable. One that is made inside a traced function lasts for that call only. */
export function variable(initial: Tensor | Variable | TensorData): Variable {
  const value = ownCopy(initial, undefined, 'variable');
  return recorder ? recorder.addVariable(value, null) : new Variable(value);
}

/** A Variable or a typed array as a tensor, and anything else as it is. */
export function asTensor(leaf: Tensor | Variable | TypedArray): Tensor;
export function asTensor(leaf: unknown): unknown;
export function asTensor(leaf: unknown): unknown {
  if (leaf instanceof Tensor) return leaf;
  return leaf instanceof Variable ? leaf.value : isTypedArray(leaf) ? tensor(leaf) : leaf;
}
