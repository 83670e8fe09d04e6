// Ops: recorded if they meet a traced value, and otherwise run at once, as traces of one op.
import { raw } from '../core/index.js';
import { InternalError } from '../errors.js';
import { fromNumber } from '../tensor/create.js';
import { defaultFloat } from '../tensor/dtype.js';
import { handOver, hasElements, Tensor } from '../tensor/tensor.js';
import { weakFloat, weakInteger, type TensorType } from '../tensor/type.js';
import type { Binding } from './binding.js';
import { TraceCache } from './cache.js';
import { Dispatcher } from './dispatcher.js';
import { writeArguments } from './op-arguments.js';
import { Arguments, Parameters, Role } from './operands.js';
import { recorder, type Recorder, type RecordingExports } from './recorder.js';
import { Request } from './wire.js';

const shortcutCount = 64;
const absent = Symbol('no second argument');

/** What served one or two arguments: for each, the type of a tensor or else the value. */
interface Shortcut {
  readonly first: TensorType;
  readonly second: unknown;
  readonly defaultFloat: string;
  readonly binding: Binding;
}

class Op {
  #address = 0;
  #dispatcher: Dispatcher | null = null;
  #shortcuts: (Shortcut | null)[] | null = null;
  readonly #parameters: Parameters;
  readonly #givesList: boolean;

  constructor(
    readonly name: string,
    roles: string,
    givesList: boolean,
  ) {
    this.#parameters = new Parameters(name, roles);
    this.#givesList = givesList;
  }

  #record(recording: Recorder, args: readonly unknown[]): Tensor | Tensor[] {
    if (this.#address === 0) {
      new Request().text(this.name).send();
      this.#address = raw<RecordingExports>().opNamed();
      if (this.#address === 0) throw new InternalError(`The core has no op ${this.name}.`);
    }
    const request = writeArguments(recording, args, this.name);
    const results = recording.askValues('recordOp', this.#address, request);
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
      const type =
        this.#parameters.roleAt(1) === Role.Operand
          ? this.#parameters.runTimeTypeOf(second, first.type)
          : null;
      key = type ?? second;
      slot += 7 * (type === null ? second | 0 : type.id);
    } else if (typeof second === 'string') {
      slot += 7 * second.length;
    } else if (second !== undefined) {
      return this.#applyInFull(args);
    }
    slot &= shortcutCount - 1;
    // A missing argument and an undefined one may differ, as they do for `get`.
    if (args.length === 1) key = absent;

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
      const isWeak = key === weakInteger || key === weakFloat;
      if (!isWeak) return handOver(shortcut.binding.run([first])[0]!);
      const number = fromNumber(key as TensorType, second as number);
      const result = shortcut.binding.run([first, number])[0]!;
      number.dispose();
      return handOver(result);
    }
    const result = this.#applyInFull(args);
    // Such a tensor may have been passed on as the number that it holds.
    if (second instanceof Tensor && [first.type, key].includes(weakInteger)) return result;
    const binding = this.#dispatcher!.latestBinding;
    this.#shortcuts[slot] = { first: first.type, second: key, defaultFloat, binding };
    return result;
  }

  #applyInFull(args: readonly unknown[]): unknown {
    const prepared = new Arguments(this.#parameters, args);
    let result;
    if (prepared.isTraced && recorder !== null) {
      result = this.#record(recorder, prepared.items);
    } else {
      result = (this.#dispatcher ?? this.#makeDispatcher()).call(prepared.generalized());
    }
    prepared.dispose();
    return result;
  }

  #makeDispatcher(): Dispatcher {
    const cache = TraceCache.internal(this.name, (...args) => this.#record(recorder!, args));
    return (this.#dispatcher = new Dispatcher(cache));
  }
}

/** The function of an op in src/ops. With `isMethod`, Tensor gets it too. */
export function defineOp<Signature>(
  name: string,
  roles: string,
  givesList: boolean,
  isMethod: boolean,
) {
  // Made at its first use, as importing defines some two hundred.
  let op: Op | undefined;
  const apply = (args: unknown[]) => (op ??= new Op(name, roles, givesList)).apply(args);
  if (isMethod) {
    Object.defineProperty(Tensor.prototype, name, {
      value(this: Tensor, ...args: unknown[]) {
        // Spreading costs more than the rest of a small op.
        const all = new Array<unknown>(args.length + 1);
        all[0] = this;
        for (let index = 0; index < args.length; index++) all[index + 1] = args[index];
        return apply(all);
      },
      writable: true,
      configurable: true,
    });
  }
  // The computed key gives the function its name.
  return { [name]: (...args: unknown[]) => apply(args) }[name] as Signature;
}
