// The names of a function's parameters: declared, or else read from its source.
import type { ObjectPattern, Pattern } from 'acorn';
import { ValueError } from '../errors.js';
import { parametersOf } from './parameters.js';

export type AnyFunction =
  ((...args: never[]) => unknown) | (abstract new (...args: never[]) => unknown);

/** The positional names alone, or with the names that a trailing object may have. */
export type SignatureDeclaration =
  | readonly string[]
  | {
      readonly positional?: readonly string[];
      readonly keywords?: readonly string[];
      /** Whether any other keyword is taken too, as by `{ ...others }`. */
      readonly anyKeywords?: boolean;
    };

/** Null stands for a name that the source does not give: a pattern, or a computed key. */
export interface Signature {
  readonly positional: readonly (string | null)[];
  readonly keywords: readonly (string | null)[];
  readonly anyKeywords: boolean;
}

// The function that a wrapper such as `jit(f)` stands for.
const wrapped = Symbol.for('treejit.wrapped');

const declared = new WeakMap<object, Signature>();
const parsed = new WeakMap<object, Signature>();

export function nameOf(fn: AnyFunction): string {
  return fn.name || 'an anonymous function';
}

export function cannotTell(fn: AnyFunction, reason: string): never {
  throw new ValueError(
    `Cannot tell the parameters of ${nameOf(fn)}: ${reason}. ` +
      "Declare them: withSignature(f, ['x', 'rate']), or with { positional, keywords }.",
  );
}

function requireFunction(fn: unknown): void {
  if (typeof fn !== 'function') throw new ValueError(`Expected a function, but got ${typeof fn}.`);
}

/** Declares the names of `fn`'s parameters, for when its source is minified or absent. Gives `fn`. */
export function withSignature<Fn extends AnyFunction>(fn: Fn, names: SignatureDeclaration): Fn {
  requireFunction(fn);
  const fields = (Array.isArray(names) ? { positional: names } : names) as Partial<Signature>;
  const { positional = [], keywords = [], anyKeywords = false, ...others } = fields ?? {};
  const all = [positional, keywords].flatMap((list) => (Array.isArray(list) ? list : [null]));
  if (
    !fields ||
    Object.keys(others).length > 0 ||
    new Set(all).size < all.length ||
    all.some((name) => typeof name !== 'string')
  ) {
    throw new ValueError(
      'withSignature takes a function, then a list of distinct names or ' +
        '{ positional, keywords, anyKeywords }.',
    );
  }
  declared.set(fn, { positional: [...positional], keywords: [...keywords], anyKeywords });
  return fn;
}

function keywordsOf({ properties }: ObjectPattern): (string | null)[] {
  return properties
    .filter((property) => property.type === 'Property')
    .map(({ key, computed }) => {
      if (key.type === 'Literal') return String(key.value);
      return key.type === 'Identifier' && !computed ? key.name : null;
    });
}

function fromParameters(parameters: Pattern[]): Signature {
  const targets = parameters.map((node) => (node.type === 'AssignmentPattern' ? node.left : node));
  const last = targets.at(-1);
  if (last?.type === 'ObjectPattern' || last?.type === 'RestElement') targets.pop();
  return {
    positional: targets.map((node) => (node.type === 'Identifier' ? node.name : null)),
    keywords: last?.type === 'ObjectPattern' ? keywordsOf(last) : [],
    anyKeywords: last?.type === 'ObjectPattern' && last.properties.at(-1)?.type === 'RestElement',
  };
}

export function signatureOf(fn: AnyFunction): Signature {
  requireFunction(fn);
  const known = declared.get(fn) ?? parsed.get(fn);
  if (known) return known;
  if (Object.hasOwn(fn, wrapped)) return signatureOf(Reflect.get(fn, wrapped) as AnyFunction);
  const parameters = parametersOf(fn);
  if (!parameters) cannotTell(fn, 'it is bound or built in, or its source cannot be parsed');
  if (parameters === 'inherited') return signatureOf(Object.getPrototypeOf(fn) as AnyFunction);
  const signature = fromParameters(parameters);
  parsed.set(fn, signature);
  return signature;
}
