// Makes what a user passed to an op into tensors, sizes and plain values.
import { LimitError, ValueError } from '../errors.js';
import { isObjectKind, kindOf, setOwn } from '../nest/node.js';
import { fromNumber, fromTypedArray, tensor } from '../tensor/create.js';
import { Dim, symbolicSizesOf } from '../tensor/dim.js';
import { isTypedArray } from '../tensor/dtype.js';
import { shapeOfNested, type TensorData } from '../tensor/elements.js';
import { hasElements, Tensor } from '../tensor/tensor.js';
import { checkedTypeOf, weakFloat, weakInteger, type TensorType } from '../tensor/type.js';
import { recorder } from './recorder.js';
import { Variable } from './variable.js';
import { WholeNumber } from './walk.js';

/** What a parameter takes, as tools/generate-ops spells it. */
export const enum Role {
  Operand = 'o',
  Operands = 'O',
  Indices = 'i',
  Other = '-',
}

// For the containers among the arguments. Arrays that become tensors have the limits of those.
const mostNesting = 32;
const mostItems = 1 << 20;
const mostInt32 = 2 ** 31 - 1;

export class Parameters {
  readonly #roles: readonly Role[];
  readonly #restRole: Role;
  readonly #isElementwise: boolean;
  /** Whether its kernel is much faster if it knows a small exponent or bound. */
  readonly #hasCheapForms: boolean;

  /** A `*` after the roles repeats the last one. */
  constructor(
    readonly opName: string,
    roles: string,
  ) {
    const repeats = roles.endsWith('*');
    this.#roles = (repeats ? roles.slice(0, -1) : roles).split('') as Role[];
    this.#restRole = repeats ? this.#roles.at(-1)! : Role.Other;
    this.#isElementwise = roles === 'oo' || roles === 'ooo';
    this.#hasCheapForms = ['pow', 'clip', 'maximum', 'minimum'].includes(opName);
  }

  roleAt(position: number): Role {
    return position < this.#roles.length ? this.#roles[position]! : this.#restRole;
  }

  /** The type in which an operand that is a plain number can be passed at run time, or null. */
  runTimeTypeOf(value: number, partner: TensorType | null): TensorType | null {
    if (this.#hasCheapForms && Math.abs(value) <= 8 && Number.isInteger(2 * value)) return null;
    if (Number.isInteger(value)) return partner?.isInexact ? weakInteger : null;
    // Where all are operands, a fraction makes the result a float. Other ops may have to refuse it.
    return partner?.isInexact || (this.#isElementwise && Number.isFinite(value)) ? weakFloat : null;
  }
}

function holdsIntegers(list: unknown[]): boolean {
  // Refuses what is too large or too deep before reading any of it.
  const { length: rank } = checkedTypeOf('int32', shapeOfNested(list)).shape;
  const isInteger = (item: unknown, depth: number): boolean =>
    Array.isArray(item) && depth < rank
      ? item.every((child) => isInteger(child, depth + 1))
      : Number.isInteger(item);
  return isInteger(list, 0);
}

const roleWithin = (role: Role) => (role === Role.Operands ? Role.Operand : Role.Other);

/** The arguments of one call, with every array of numbers and Variable turned into a tensor. */
export class Arguments {
  /** A copy, down to the last container. */
  declare readonly items: unknown[];
  declare isTraced: boolean;
  /** An operand's type, a float or complex one if there is any. */
  declare private partner: TensorType | null;
  /** Whether an operand has an integer dtype, which a whole number may have to fit. */
  declare private hasIntegers: boolean;
  declare private itemCount: number;
  declare private temporaries: Tensor[] | null;
  declare private readonly parameters: Parameters;

  constructor(parameters: Parameters, args: readonly unknown[]) {
    this.items = new Array<unknown>(args.length);
    this.isTraced = false;
    this.partner = null;
    this.hasIntegers = false;
    this.itemCount = 0;
    this.temporaries = null;
    this.parameters = parameters;
    for (let position = 0; position < args.length; position++) {
      this.items[position] = this.convert(args[position], parameters.roleAt(position), position, 0);
    }
  }

  /** Takes numbers out of the trace, where that changes no result, so that one serves them all. */
  generalized(): unknown[] {
    const { items, parameters } = this;
    for (let position = 0; position < items.length; position++) {
      items[position] = this.generalize(items[position], parameters.roleAt(position));
    }
    return items;
  }

  dispose(): void {
    if (this.temporaries !== null) for (const temporary of this.temporaries) temporary.dispose();
  }

  private own(made: Tensor): Tensor {
    (this.temporaries ??= []).push(made);
    return made;
  }

  private tensorFor(item: object, role: Role): Tensor | undefined {
    if (Array.isArray(item)) {
      if (role === Role.Operand) return this.own(tensor(item));
      const isIndices = role === Role.Indices && holdsIntegers(item);
      return isIndices ? this.own(tensor(item, { dtype: 'int32' })) : undefined;
    }
    if (item instanceof Tensor) return item;
    if (item instanceof Variable) return this.own(item.value);
    if (isTypedArray(item)) return this.own(fromTypedArray(item));
    return role === Role.Operand && 're' in item ? this.own(tensor(item as TensorData)) : undefined;
  }

  private convert(item: unknown, role: Role, position: number, depth: number): unknown {
    if (typeof item !== 'object' || item === null) {
      if (typeof item === 'function' || typeof item === 'symbol') this.refuse(item, position);
      return item;
    }
    const operand = this.tensorFor(item, role);
    if (operand) {
      const { storage, type } = operand;
      if (storage === recorder) this.isTraced = true;
      else if (!hasElements(operand)) throw storage.refusal!(this.parameters.opName);
      if (role !== Role.Indices && !this.partner?.isInexact) this.partner = type;
      if (role === Role.Operand && !type.isInexact && type.dtype !== 'bool')
        this.hasIntegers = true;
      return operand;
    }
    if (item instanceof Dim) {
      this.isTraced ||= item.owner !== null;
      return item.owner === null && item.word < 0 ? item.word : item;
    }
    this.itemCount += Array.isArray(item) ? item.length : 1;
    if (depth === mostNesting || this.itemCount > mostItems) {
      throw new LimitError(
        `${this.parameters.opName}: its arguments may nest ${mostNesting} deep and hold ` +
          `${mostItems} items. Check argument ${position + 1} for a cycle.`,
      );
    }
    if (Array.isArray(item)) {
      const children: readonly unknown[] = (recorder && symbolicSizesOf(item)) ?? item;
      const list = new Array<unknown>(children.length);
      for (let index = 0; index < list.length; index++) {
        list[index] = this.convert(children[index], roleWithin(role), position, depth + 1);
      }
      return list;
    }
    if (!isObjectKind(kindOf(item))) this.refuse(item, position);
    const options = {};
    for (const key of Object.keys(item)) {
      const child = (item as Record<string, unknown>)[key];
      setOwn(options, key, this.convert(child, Role.Other, position, depth + 1));
    }
    return options;
  }

  private refuse(item: unknown, position: number): never {
    const name: string = Object.getPrototypeOf(item)?.constructor?.name ?? 'object';
    throw new ValueError(
      `${this.parameters.opName}: argument ${position + 1} cannot be, or hold, this ${name}. Ops ` +
        'take tensors, numbers, strings, and arrays and plain objects of those.',
    );
  }

  private generalize(item: unknown, role: Role): unknown {
    if (Array.isArray(item)) {
      for (let index = 0; index < item.length; index++) {
        item[index] = this.generalize(item[index], roleWithin(role));
      }
    }
    // A loop's plain number must fit an integer dtype too, which only a number is checked for.
    if (this.hasIntegers && role === Role.Operand && (item as Tensor)?.type === weakInteger) {
      item = (item as Tensor).item();
    }
    if (typeof item !== 'number') return item;
    const isSize = item >= 0 && item <= mostInt32 && Number.isInteger(item) && !Object.is(item, -0);
    if (role !== Role.Operand) return isSize ? new WholeNumber(item, null) : item;
    const mustFit = this.hasIntegers && Number.isInteger(item);
    const type = mustFit ? null : this.parameters.runTimeTypeOf(item, this.partner);
    if (type) return this.own(fromNumber(type, item));
    // A size fits every integer dtype, or is checked. Other integers are checked as constants.
    return isSize && this.partner !== null ? new WholeNumber(item, null) : item;
  }
}
