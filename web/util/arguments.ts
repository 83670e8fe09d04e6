// Arguments by name. Keywords are the names that a function destructures from a trailing object.
import { ValueError } from '../errors.js';
import { cannotTell, nameOf, signatureOf, type AnyFunction } from './signature.js';

type Keywords = Readonly<Record<string, unknown>>;

/** The names of `fn`'s positional parameters, without a rest parameter or keywords. */
export function positionalArgsNames(fn: AnyFunction): string[] {
  return signatureOf(fn).positional.map(
    (name, index) => name ?? cannotTell(fn, `parameter ${index} is destructured, and has no name`),
  );
}

/** The positions of the named positional parameters, in the order asked for. */
export function argsIndexes(fn: AnyFunction, names: Iterable<string>): number[] {
  const { positional, keywords } = signatureOf(fn);
  if (typeof names === 'string' || typeof names?.[Symbol.iterator] !== 'function') {
    throw new ValueError("argsIndexes takes a function and a list of names, such as ['x'].");
  }
  return Array.from(names, (name) => {
    if (name !== null && positional.includes(name)) return positional.indexOf(name);
    const fault = keywords.includes(name) ? 'a keyword, with no position,' : 'not a parameter';
    const choices = positional.filter((known) => known !== null).join(', ');
    throw new ValueError(
      `${JSON.stringify(name)} is ${fault} of ${nameOf(fn)}. Choose from (${choices}).`,
    );
  });
}

/** The entries that name parameters of `fn`; `kwargs` itself if `fn` takes any keyword. */
export function localKwargs<Given extends object>(kwargs: Given, fn: AnyFunction): Partial<Given> {
  const { positional, keywords, anyKeywords } = signatureOf(fn);
  if (anyKeywords) return kwargs;
  if (keywords.includes(null)) cannotTell(fn, 'one of its keywords is a computed key');
  const isTaken = ([name]: [string, unknown]) =>
    keywords.includes(name) || positional.includes(name);
  return Object.fromEntries(Object.entries(kwargs).filter(isTaken)) as Partial<Given>;
}

/**
 * Copies of `args` and `kwargs` with new values. A value replaces its positional argument if that
 * was supplied, and otherwise joins the keywords.
 */
export function overrideArgsKwargs(
  fn: AnyFunction,
  args: readonly unknown[],
  kwargs: Keywords,
  overrides: Keywords,
): [args: unknown[], kwargs: Record<string, unknown>] {
  if (!Array.isArray(args) || Object(overrides) !== overrides) {
    throw new ValueError(
      'overrideArgsKwargs takes a function, a list of arguments, and two objects of values by name.',
    );
  }
  const supplied = signatureOf(fn).positional.slice(0, args.length);
  const newArgs = [...args];
  const others = Object.entries(overrides).filter(([name, value]) => {
    if (!supplied.includes(name)) return true;
    newArgs[supplied.indexOf(name)] = value;
    return false;
  });
  return [newArgs, { ...kwargs, ...Object.fromEntries(others) }];
}
