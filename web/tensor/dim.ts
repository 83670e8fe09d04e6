// The size of an axis as an object, which can stay symbolic in a trace.
import { SizeOperation as Operation } from '../core/enums.generated.js';
import { ValueError } from '../errors.js';
import { callSite } from '../function/call-site.js';
import { spellGiven } from '../nest/spelling.js';
import type { DType } from './dtype.js';
import { TensorType, typeOf } from './type.js';

export type Size = number | Dim;

export { Operation };

/** The trace that gives symbolic sizes their meaning. Sizes are words of src/bindings/wire.h. */
export interface SizeOwner {
  pin(size: number, site: string): number;
  combine(operation: Operation, left: Dim, right: Dim): Dim;
  spell(size: number): string;
}

const operations = [
  (left: number, right: number) => left + right,
  (left: number, right: number) => left - right,
  (left: number, right: number) => left * right + 0,
  (left: number, right: number) => Math.floor(left / right),
];

/** The size of an axis. Shapes and ops accept it. Making a number of it pins the trace. */
export class Dim {
  /** @internal */
  declare readonly word: number;
  /** @internal Null unless it is symbolic. */
  declare readonly owner: SizeOwner | null;

  /** @internal */
  constructor(word: number, owner: SizeOwner | null) {
    this.word = word;
    this.owner = Number.isInteger(word) ? null : owner;
  }

  get [Symbol.toStringTag](): 'Dim' {
    return 'Dim';
  }

  add(other: Size): Dim {
    return combine(Operation.Add, this, other);
  }

  sub(other: Size): Dim {
    return combine(Operation.Sub, this, other);
  }

  mul(other: Size): Dim {
    return combine(Operation.Mul, this, other);
  }

  /** A symbolic divisor is pinned. */
  floorDivide(divisor: Size): Dim {
    const value = divisor instanceof Dim ? divisor.pin(callSite(this.floorDivide)) : divisor;
    if (typeof value === 'number' && value > 0) return combine(Operation.FloorDivide, this, value);
    throw new ValueError(
      `A Dim can be divided only by a positive number, not by ${spellGiven(value)}.`,
    );
  }

  valueOf(): number {
    return this.owner ? this.pin(callSite(this.valueOf)) : this.word;
  }

  toString(): string {
    return String(this.owner ? this.pin(callSite(this.toString)) : this.word);
  }

  toJSON(): number {
    return this.valueOf();
  }

  /** @internal */
  pin(site: string): number {
    return this.owner ? this.owner.pin(this.word, site) : this.word;
  }

  /** @internal Pins nothing. */
  describe(): string {
    return this.owner ? this.owner.spell(this.word) : String(this.word);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `Dim(${this.describe()})`;
  }
}

function combine(operation: Operation, left: Dim, other: Size): Dim {
  if (!(other instanceof Dim) && !Number.isSafeInteger(other)) {
    throw new ValueError(
      `A Dim combines with a whole number or a Dim, not with ${spellGiven(other)}. For other ` +
        'arithmetic, pass it to an op such as tj.mul.',
    );
  }
  const right = other instanceof Dim ? other : new Dim(other, null);
  const owner = left.owner ?? right.owner;
  if (owner) return owner.combine(operation, left, right);
  return new Dim(operations[operation]!(left.word, right.word), null);
}

const dimsOfShapes = new WeakMap<object, readonly Dim[]>();

/** If this is the `shape` of a traced tensor, its sizes, which can be had without pinning them. */
export function symbolicSizesOf(shape: readonly unknown[]): readonly Dim[] | undefined {
  return dimsOfShapes.get(shape);
}

/** The type of a traced tensor. */
export function tracedTypeOf(dtype: DType, words: number[], owner: SizeOwner): TensorType {
  if (words.every(Number.isInteger)) return typeOf(dtype, words);
  const dims = words.map((word) => new Dim(word, owner));
  const shape = words.slice();
  dims.forEach((dim, axis) => {
    const get = () => dim.pin(callSite(get));
    if (dim.owner) Object.defineProperty(shape, axis, { get });
  });
  Object.defineProperty(shape, Symbol.for('nodejs.util.inspect.custom'), {
    value: () => `[ ${dims.map((dim) => dim.describe()).join(', ')} ]`,
  });
  dimsOfShapes.set(shape, dims);
  return new TensorType(dtype, shape, dims);
}
