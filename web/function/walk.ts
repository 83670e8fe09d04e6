// The one pass that a warm call makes over its arguments. It yields tokens, which stand for all that
// a trace can depend on but sizes, and the tensors to run on.
//
// Tokens are host values, compared by Object.is. No list of them starts with another, so the walk
// compares as it goes with those of the last call, and builds a list only once they differ.
import { Stream } from '../control/stream.js';
import { Budget, maxTracedNodes } from '../nest/limits.js';
import { isObjectKind, kindOf, NodeKind, open } from '../nest/node.js';
import { identityOf, spellStatic } from '../nest/spelling.js';
import { fromTypedArray } from '../tensor/create.js';
import { Dim } from '../tensor/dim.js';
import { defaultFloat, isTypedArray } from '../tensor/dtype.js';
import { hasElements, Tensor } from '../tensor/tensor.js';
import { mix } from '../tensor/type.js';
import { Opaque } from './opaque.js';
import { Variable } from './variable.js';

/** A plain number that an eager op passes as a size, so that one trace can serve all its values. */
export class WholeNumber extends Dim {}

// The token of a tensor is the `form` of its type, which is not negative.
const enum Token {
  Static = -1,
  Array = -2,
  Object = -3,
  End = -4,
  Container = -5,
  Variable = -6,
  Size = -7,
  WholeNumber = -8,
  Stream = -9,
}

const { hasOwnProperty, propertyIsEnumerable } = Object.prototype;

/** Whether a copy of this container would lack something that `{ ...it }` has. */
export function hasStrayKeys(container: object, kind: NodeKind): boolean {
  if (kind === NodeKind.Class) return false;
  for (const key of Object.getOwnPropertySymbols(container)) {
    if (propertyIsEnumerable.call(container, key)) return true;
  }
  // Indices are listed first.
  return !isObjectKind(kind) && /\D/.test(Object.keys(container).at(-1) ?? '');
}

export class Walk {
  declare tokens: unknown[];
  /** Whether `tokens` is still the list that was expected. */
  declare isExpected: boolean;
  /** False if a leaf cannot be an argument. The cold path then says why. */
  declare isSound: boolean;
  /** The tensors, and the values of the Variables, in order. */
  declare readonly inputs: Tensor[];
  declare variables: Variable[] | null;
  declare streams: Stream[] | null;
  /** The Dims, in order. */
  declare sizes: number[] | null;
  /** Copies of typed arrays, to dispose after the call. */
  declare temporaries: Tensor[] | null;
  declare private position: number;
  declare private budget: Budget | null;
  declare private readonly args: readonly unknown[];
  declare private readonly captured: WeakSet<Variable>;
  declare private readonly isUsers: boolean;
  declare private variablePositions: Map<Variable, number> | null;

  /** A Variable in `captured` counts by identity, as the function also reaches it by closure. */
  constructor(
    args: readonly unknown[],
    expected: unknown[] | null,
    captured: WeakSet<Variable>,
    isUsers = false,
  ) {
    this.tokens = expected ?? [];
    this.isExpected = expected !== null;
    this.isSound = true;
    this.inputs = [];
    this.variables = null;
    this.streams = null;
    this.sizes = null;
    this.temporaries = null;
    this.position = 0;
    this.budget = null;
    this.args = args;
    this.captured = captured;
    this.isUsers = isUsers;
    this.variablePositions = null;
    this.putNumber(2 * args.length + (defaultFloat === 'float32' ? 0 : 1));
    for (let index = 0; index < args.length; index++) this.visit(args[index], 1);
  }

  protected putNumber(token: number): void {
    if (this.isExpected && this.tokens[this.position] === token) this.position++;
    else this.append(token);
  }

  protected putKey(token: string): void {
    if (this.isExpected && this.tokens[this.position] === token) this.position++;
    else this.append(token);
  }

  protected putValue(token: unknown): void {
    if (this.isExpected && Object.is(this.tokens[this.position], token)) this.position++;
    else this.append(token);
  }

  protected append(token: unknown): void {
    if (this.isExpected) this.tokens = this.tokens.slice(0, this.position);
    this.isExpected = false;
    this.tokens.push(token);
  }

  /** Expected tokens bound the walk by themselves. */
  private spend(nodes: number, depth: number): void {
    if (this.isExpected) return;
    (this.budget ??= new Budget(this.args, 'args', undefined, maxTracedNodes)).spend(nodes, depth);
  }

  protected addInput(tensor: Tensor): void {
    this.putNumber(tensor.type.form);
    this.inputs.push(tensor);
    if (!hasElements(tensor)) this.isSound = false;
  }

  private visit(value: unknown, depth: number): void {
    if (typeof value !== 'object' || value === null) {
      this.putNumber(Token.Static);
      this.putValue(value);
    } else if (value instanceof Tensor) {
      this.addInput(value);
    } else {
      this.visitObject(value, depth);
    }
  }

  private visitObject(value: object, depth: number): void {
    const kind = kindOf(value);
    if (kind === NodeKind.Array) {
      const items = value as unknown[];
      const { length } = items;
      this.putNumber(Token.Array);
      this.putNumber(length);
      this.spend(length, depth);
      for (let index = 0; index < length; index++) this.visit(items[index], depth + 1);
    } else if (kind === NodeKind.Object) {
      this.putNumber(Token.Object);
      for (const key in value) {
        if (!hasOwnProperty.call(value, key)) continue;
        this.putKey(key);
        this.spend(1, depth);
        this.visit((value as Record<string, unknown>)[key], depth + 1);
      }
      this.putNumber(Token.End);
    } else if (kind === NodeKind.Leaf) {
      this.visitRareLeaf(value);
    } else {
      const { keys, children, registration, data } = open(value, kind);
      this.putNumber(Token.Container);
      this.putValue(registration ?? kind);
      this.putNumber(keys ? children.length : ~children.length);
      // Static data may be a container, which counts by what it holds now.
      if (registration) this.putKey(data === undefined ? '' : spellStatic(data));
      this.spend(children.length, depth);
      for (let index = 0; index < children.length; index++) {
        if (keys) this.putValue(keys[index]);
        this.visit(children[index], depth + 1);
      }
    }
    // The library's own callers pass only containers that they have made.
    if (kind !== NodeKind.Leaf && this.isUsers && hasStrayKeys(value, kind)) {
      this.isSound = false;
    }
  }

  protected visitRareLeaf(leaf: object): void {
    if (leaf instanceof Variable) {
      const variables = (this.variables ??= []);
      const positions = (this.variablePositions ??= new Map<Variable, number>());
      if (!positions.has(leaf)) positions.set(leaf, variables.length);
      variables.push(leaf);
      this.putNumber(Token.Variable);
      this.putNumber(positions.get(leaf)!);
      this.putValue(this.captured.has(leaf) ? leaf : null);
      this.addInput(leaf.current);
    } else if (leaf instanceof Dim) {
      this.putNumber(leaf instanceof WholeNumber ? Token.WholeNumber : Token.Size);
      (this.sizes ??= []).push(leaf.word);
      if (leaf.owner !== null || leaf.word < 0) this.isSound = false;
    } else if (leaf instanceof Opaque) {
      this.putNumber(Token.Static);
      this.putValue(leaf.value);
    } else if (isTypedArray(leaf)) {
      const copy = fromTypedArray(leaf);
      (this.temporaries ??= []).push(copy);
      this.addInput(copy);
    } else if (leaf instanceof Stream) {
      this.putNumber(Token.Stream);
      this.putKey(leaf.key);
      (this.streams ??= []).push(leaf);
    } else {
      this.putNumber(Token.End);
      this.append(null);
      this.isSound = false;
    }
  }
}

const numberBits = new Float64Array(1);
const numberHalves = new Int32Array(numberBits.buffer);

function hashOfToken(token: unknown): number {
  if (typeof token === 'number') {
    if ((token | 0) === token || token !== token) return token | 0;
    numberBits[0] = token;
    return mix(numberHalves[0]!, 0) ^ numberHalves[1]!;
  }
  if (typeof token === 'function' || (typeof token === 'object' && token !== null)) {
    return identityOf(token);
  }
  const text = String(token);
  let hash = text.length;
  const stride = 1 + (text.length >>> 8);
  for (let index = 0; index < text.length; index += stride) {
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  return hash;
}

export function hashOfTokens(tokens: readonly unknown[]): number {
  let hash = 0;
  for (const token of tokens) hash = mix(hash + 1, hashOfToken(token));
  return hash;
}

export function sameTokens(left: readonly unknown[], right: readonly unknown[]): boolean {
  return left.length === right.length && left.every((token, at) => Object.is(token, right[at]));
}
