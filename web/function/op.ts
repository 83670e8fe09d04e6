// Ops: recorded if they meet a traced value, and otherwise run at once, as traces of one op.
import { raw } from '../core/index.js';
import { InternalError, ValueError } from '../errors.js';
import { isObjectKind, kindOf } from '../nest/node.js';
import { fromNumber, fromTypedArray, tensor } from '../tensor/create.js';
import { Dim, symbolicSizesOf } from '../tensor/dim.js';
import { defaultFloat, isTypedArray } from '../tensor/dtype.js';
import type { TensorData } from '../tensor/elements.js';
import { handOver, hasElements, Tensor } from '../tensor/tensor.js';
import { weakFloat, weakInteger, type TensorType } from '../tensor/type.js';
import type { Binding } from './binding.js';
import { TraceCache } from './cache.js';
import { Dispatcher } from './dispatcher.js';
import { writeArguments } from './op-arguments.js';
import { recorder, type Recorder, type RecordingExports } from './recorder.js';
import { Variable } from './variable.js';
import { WholeNumber } from './walk.js';
import { Request } from './wire.js';

/** What a parameter takes, as tools/generate-ops spells it. */
const enum Role {
  Operand = 'o',
  Operands = 'O',
  Indices = 'i',
  Other = '-',
}

const mostNesting = 32;
const shortcutCount = 64;
const mostInt32 = 2 ** 31 - 1;

/** What served one or two arguments: for each, the type of a tensor or else the value. */
interface Shortcut {
  readonly first: TensorType;
  readonly second: unknown;
  readonly defaultFloat: string;
  readonly binding: Binding;
}

/** The arguments of one call, with every array of numbers and Variable turned into a tensor. */
class Arguments {
  readonly items: unknown[];
  isTraced = false;
  /** An operand's type, a float or complex one if there is any. */
  partner: TensorType | null = null;
  readonly temporaries: Tensor[] = [];

  constructor(
    readonly op: Op,
    args: readonly unknown[],
  ) {
    this.items = args.map((item, position) =>
      this.#convert(item, op.roleAt(position), position, 0),
    );
  }

  #own(made: Tensor): Tensor {
    this.temporaries.push(made);
    return made;
  }

  #tensorFor(item: object, role: Role): Tensor | undefined {
    if (item instanceof Tensor) return item;
    if (item instanceof Variable) return this.#own(item.value);
    if (isTypedArray(item)) return this.#own(fromTypedArray(item));
    if (
      role === Role.Indices &&
      Array.isArray(item) &&
      item.flat(mostNesting).every(Number.isInteger)
    ) {
      return this.#own(tensor(item, { dtype: 'int32' }));
    }
    const isData = role === Role.Operand && (Array.isArray(item) || 're' in item);
    return isData ? this.#own(tensor(item as TensorData)) : undefined;
  }

  #convert(item: unknown, role: Role, position: number, depth: number): unknown {
    if (typeof item !== 'object' || item === null) {
      return typeof item === 'function' || typeof item === 'symbol'
        ? this.#refuse(item, position)
        : item;
    }
    if (item instanceof Dim) {
      this.isTraced ||= item.owner !== null;
      return item.owner === null && item.word < 0 ? item.word : item;
    }
    const operand = this.#tensorFor(item, role);
    if (operand) {
      const { storage, type } = operand;
      if (storage === recorder) this.isTraced = true;
      else if (!hasElements(operand)) throw storage.refusal!(this.op.name);
      if (role !== Role.Indices && !this.partner?.isInexact) this.partner = type;
      return operand;
    }
    if (depth === mostNesting) this.#refuse(item, position);
    const convert = (child: unknown) =>
      this.#convert(child, role === Role.Operands ? Role.Operand : Role.Other, position, depth + 1);
    if (Array.isArray(item)) return Array.from(symbolicSizesOf(item) ?? item, convert);
    if (!isObjectKind(kindOf(item))) this.#refuse(item, position);
    return Object.fromEntries(Object.entries(item).map(([key, child]) => [key, convert(child)]));
  }

  #refuse(item: unknown, position: number): never {
    const name: string = Object.getPrototypeOf(item)?.constructor?.name ?? 'object';
    throw new ValueError(
      `${this.op.name}: argument ${position + 1} cannot be, or hold, this ${name}. Ops take ` +
        'tensors, numbers, strings, and arrays and plain objects of those.',
    );
  }

  /** Takes numbers out of the trace, where that changes no result, so that one serves them all. */
  generalize(item: unknown, role: Role): unknown {
    if (Array.isArray(item)) {
      return item.map((child) =>
        this.generalize(child, role === Role.Operands ? Role.Operand : role),
      );
    }
    if (typeof item !== 'number') return item;
    const isSize = item >= 0 && item <= mostInt32 && Number.isInteger(item) && !Object.is(item, -0);
    if (role !== Role.Operand) return isSize ? new WholeNumber(item, null) : item;
    const type = this.op.runTimeTypeOf(item, this.partner);
    if (type) return this.#own(fromNumber(type, item));
    // Any other integer is checked against the dtype while it is traced.
    return isSize && this.partner?.dtype.match(/^u?int(32|64)$/)
      ? new WholeNumber(item, null)
      : item;
  }
}

class Op {
  #address = 0;
  #dispatcher: Dispatcher | null = null;
  #shortcuts: (Shortcut | null)[] | null = null;
  readonly #roles: string;
  readonly #givesList: boolean;
  readonly #isElementwise: boolean;

  /** A `*` after the roles repeats the last one. */
  constructor(
    readonly name: string,
    roles: string,
    givesList: boolean,
  ) {
    this.#roles = roles;
    this.#givesList = givesList;
    this.#isElementwise = roles === 'oo' || roles === 'ooo';
  }

  roleAt(position: number): Role {
    const roles = this.#roles;
    const repeats = roles.endsWith('*') && position >= roles.length - 1;
    return ((repeats ? roles.at(-2) : roles[position]) ?? Role.Other) as Role;
  }

  /** The type in which an operand that is a plain number can be passed at run time, or null. */
  runTimeTypeOf(value: number, partner: TensorType | null): TensorType | null {
    // Such exponents have cheap forms.
    if (this.name === 'pow' && Math.abs(value) <= 8 && Number.isInteger(2 * value)) return null;
    if (Number.isInteger(value)) return partner?.isInexact ? weakInteger : null;
    // Where all are operands, a fraction makes the result a float. Other ops may have to refuse it.
    return partner?.isInexact || (this.#isElementwise && Number.isFinite(value)) ? weakFloat : null;
  }

  #record(recording: Recorder, args: readonly unknown[]): Tensor | Tensor[] {
    const core = raw<RecordingExports>();
    if (this.#address === 0) {
      new Request().text(this.name).send();
      this.#address = core.opNamed();
      if (this.#address === 0) throw new InternalError(`The core has no op ${this.name}.`);
    }
    writeArguments(recording, args, this.name).send();
    const results = recording.readValues(core.recordOp(this.#address));
    return this.#givesList ? results : results[0]!;
  }

  apply(args: readonly unknown[]): unknown {
    const [first, second] = [args[0], args[1]];
    const isShort = args.length <= 2 && first instanceof Tensor && hasElements(first);
    if (!isShort || this.#givesList) return this.#applyInFull(args);

    let key = second;
    let slot = first.type.id;
    if (second instanceof Tensor) {
      if (!hasElements(second)) return this.#applyInFull(args);
      key = second.type;
      slot += 7 * second.type.id;
    } else if (typeof second === 'number') {
      const type = this.#roles[1] === Role.Operand ? this.runTimeTypeOf(second, first.type) : null;
      key = type ?? second;
      slot += 7 * (type === null ? second | 0 : type.id);
    } else if (typeof second === 'string') {
      slot += 7 * second.length;
    } else if (second !== undefined) {
      return this.#applyInFull(args);
    }
    slot &= shortcutCount - 1;
    // A missing argument and an undefined one may differ, as they do for `get`.
    if (args.length === 1) key = this;

    const shortcut = (this.#shortcuts ??= new Array<Shortcut | null>(shortcutCount).fill(null))[
      slot
    ];
    if (
      shortcut?.first === first.type &&
      Object.is(shortcut.second, key) &&
      shortcut.defaultFloat === defaultFloat &&
      shortcut.binding.isLive()
    ) {
      if (second instanceof Tensor) return handOver(shortcut.binding.run([first, second])[0]!);
      if (key !== weakInteger && key !== weakFloat)
        return handOver(shortcut.binding.run([first])[0]!);
      const number = fromNumber(key as TensorType, second as number);
      const [result] = shortcut.binding.run([first, number]);
      number.dispose();
      return handOver(result!);
    }
    const result = this.#applyInFull(args);
    const binding = this.#dispatcher!.latestBinding;
    this.#shortcuts[slot] = { first: first.type, second: key, defaultFloat, binding };
    return result;
  }

  #applyInFull(args: readonly unknown[]): unknown {
    const prepared = new Arguments(this, args);
    let result;
    if (prepared.isTraced && recorder !== null) {
      result = this.#record(recorder, prepared.items);
    } else {
      const items = prepared.items.map((item, at) => prepared.generalize(item, this.roleAt(at)));
      result = (this.#dispatcher ??= this.#makeDispatcher()).call(items);
    }
    for (const temporary of prepared.temporaries) temporary.dispose();
    return result;
  }

  #makeDispatcher(): Dispatcher {
    const cache = new TraceCache((...args) => this.#record(recorder!, args), {
      name: this.name,
      site: {},
      dynamic: 'auto',
      compile: true,
      maxTraces: 256,
      signature: null,
      isInternal: true,
    });
    return new Dispatcher(cache, () => '');
  }
}

/** The function of an op in src/ops. With `isMethod`, Tensor gets it too. */
export function defineOp<Signature>(
  name: string,
  roles: string,
  givesList: boolean,
  isMethod: boolean,
) {
  const op = new Op(name, roles, givesList);
  if (isMethod) {
    Object.defineProperty(Tensor.prototype, name, {
      value(this: Tensor, ...args: unknown[]) {
        return op.apply(
          args.length === 0 ? [this] : args.length === 1 ? [this, args[0]] : [this, ...args],
        );
      },
      writable: true,
      configurable: true,
    });
  }
  // The computed key gives the function its name.
  return { [name]: (...args: unknown[]) => op.apply(args) }[name] as Signature;
}
