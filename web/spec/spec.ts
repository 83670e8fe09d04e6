// Specs as host objects. src/spec/spec.h gives them their meaning.
import { embind } from '../core/index.js';
import { ShapeError, ValueError } from '../errors.js';
import { recorder } from '../function/recorder.js';
import { Variable } from '../function/variable.js';
import { Reply, Request } from '../function/wire.js';
import { spellGiven } from '../nest/spelling.js';
import { Dim, tracedTypeOf } from '../tensor/dim.js';
import { checkDType, dtypeOfArray, isTypedArray } from '../tensor/dtype.js';
import type { DType, TypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { maxRank, TensorType } from '../tensor/type.js';

/** src/bindings/specs.cpp */
export interface SpecBindings {
  relaxSpecs(): number;
  spellSpec(): string;
  specFits(demandsSubtype: boolean, isTraced: boolean): boolean;
  requireSignatureFit(isTraced: boolean, root: string, remedy: string): void;
}

/** A size, a name for a size that is equal wherever the name appears, or null for any size. */
export type SpecSize = number | string | null;

/** Whatever has a dtype and a shape. */
export type Specified = Spec | Tensor | Variable | TypedArray;

export function isSpecified(value: unknown): value is Specified {
  return (
    value instanceof Tensor ||
    value instanceof Spec ||
    value instanceof Variable ||
    isTypedArray(value)
  );
}

const specsOfTypes = new WeakMap<TensorType, Spec>();

/** A dtype and a shape, of which single sizes or the rank may be open. */
export class Spec {
  /** @internal */
  constructor(
    /** Null for any rank. */
    readonly shape: readonly SpecSize[] | null,
    readonly dtype: DType,
  ) {
    Object.freeze(shape);
    Object.freeze(this);
  }

  /** @internal In a trace, this pins the sizes. */
  static of(value: Specified): Spec {
    if (value instanceof Spec) return value;
    if (isTypedArray(value)) return new Spec([value.length], dtypeOfArray(value));
    const { type } = value;
    if (type.dims !== null) return new Spec([...type.shape], type.dtype);
    let known = specsOfTypes.get(type);
    if (!known) specsOfTypes.set(type, (known = new Spec(type.shape, type.dtype)));
    return known;
  }

  get [Symbol.toStringTag](): 'Spec' {
    return 'Spec';
  }

  /** Null for any rank. */
  get rank(): number | null {
    return this.shape?.length ?? null;
  }

  /** Whether some tensor fits both. */
  isCompatibleWith(other: Specified): boolean {
    return fits(this, described(other, 'isCompatibleWith'));
  }

  /** Whether every tensor that fits this fits `other`. */
  isSubtypeOf(other: Specified): boolean {
    return fits(Spec.of(checked(other, 'isSubtypeOf')), this, true);
  }

  /** The narrowest spec that both are subtypes of. */
  relax(other: Specified): Spec {
    write(write(new Request(), this), Spec.of(checked(other, 'relax'))).send();
    return readSpec(new Reply(embind<SpecBindings>().relaxSpecs()));
  }

  /** `float32[batch, ?, 4]` */
  toString(): string {
    write(new Request(), this).send();
    return embind<SpecBindings>().spellSpec();
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `Spec(${this.toString()})`;
  }
}

function checked(value: unknown, caller: string): Specified {
  if (isSpecified(value)) return value;
  throw new ValueError(
    `${caller}: expected a spec or a tensor. For structures, use tj.assertCompatible.`,
  );
}

function described(value: unknown, caller: string): Spec | TensorType {
  const given = checked(value, caller);
  return given instanceof Tensor || given instanceof Variable ? given.type : Spec.of(given);
}

function write(request: Request, spec: Spec | TensorType): Request {
  return spec instanceof TensorType ? request.type(spec) : request.spec(spec.dtype, spec.shape);
}

export function readSpec(reply: Reply): Spec {
  const dtype = reply.dtype();
  return new Spec(reply.specShape(), dtype);
}

/** Whether a type has symbolic sizes, which must be of the open trace. */
export function isSymbolic(type: TensorType): boolean {
  for (const { owner } of type.dims ?? []) {
    if (owner !== null && owner !== recorder) owner.pin(0, '');
  }
  return type.dims !== null;
}

/** What this assumes of symbolic sizes is guarded. */
export function fits(expected: Spec | TensorType, actual: Spec | TensorType, asSubtype = false) {
  const isTraced = [expected, actual].filter(
    (side) => side instanceof TensorType && isSymbolic(side),
  );
  write(write(new Request(), expected), actual).send();
  return embind<SpecBindings>().specFits(asSubtype, isTraced.length > 0);
}

/** Whether two sizes of the open trace, or of none, are equal. What this assumes is guarded. */
export function sameSize(left: Dim, right: Dim): boolean {
  const vectorOf = ({ word }: Dim) => tracedTypeOf('bool', [word], recorder!);
  return left.word === right.word || fits(vectorOf(left), vectorOf(right));
}

/** Describes tensors. Each size is a number, null for any, or a name. A null shape is any rank. */
export function spec(shape: readonly (SpecSize | Dim)[] | null, dtype: DType = 'float32'): Spec {
  checkDType(dtype, 'spec');
  if (shape === null) return new Spec(null, dtype);
  if (!Array.isArray(shape) || shape.length > maxRank) {
    throw new ShapeError(
      `spec: the shape is a list of up to ${maxRank} sizes, as in [null, 4], or null for any rank.`,
    );
  }
  const sizes = Array.from(shape, (given: unknown, axis): SpecSize => {
    const size = given instanceof Dim ? given.valueOf() : given;
    if (size === null || (typeof size === 'string' && size !== '')) return size;
    if (Number.isSafeInteger(size) && (size as number) >= 0) return Math.abs(size as number);
    throw new ShapeError(
      `shape[${axis}]: expected a whole number that is not negative, a name, or null for any ` +
        `size, but got ${spellGiven(size)}.`,
      `shape[${axis}]`,
    );
  });
  return new Spec(sizes, dtype);
}
