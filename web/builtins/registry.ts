// The classes for which users have said what a built-in does.
import { requireFunction } from '../checks.js';
import { ValueError } from '../errors.js';

const names = [
  'abs',
  'all',
  'any',
  'enumerate',
  'filter',
  'float',
  'forLoop',
  'int',
  'len',
  'map',
  'next',
  'print',
  'range',
  'sorted',
  'zip',
] as const;

export type BuiltinName = (typeof names)[number];
type Handler = (...args: unknown[]) => unknown;
type AnyClass = abstract new (...args: never[]) => unknown;

const registries = new Map<BuiltinName, Map<AnyClass, Handler>>();

/**
 * Has a built-in, or `forLoop`, pass all its arguments to `handler` when it meets an instance of
 * `Class`. Of several classes that fit, the first registered wins.
 */
export function register(
  name: BuiltinName,
  Class: AnyClass,
  handler: (...args: never[]) => unknown,
): void {
  if (!names.includes(name)) {
    throw new ValueError(`register: ${String(name)} is none of ${names.join(', ')}.`);
  }
  for (const each of [Class, handler]) requireFunction(each, 'register');
  if (!Class.prototype) throw new ValueError(`register: ${Class.name || 'this'} is not a class.`);
  const registry = registries.get(name) ?? new Map<AnyClass, Handler>();
  if ((registry.get(Class) ?? handler) !== handler) {
    throw new ValueError(`register: ${name} already has another handler for ${Class.name}.`);
  }
  registries.set(name, registry.set(Class, handler as Handler));
}

export function handlerFor(name: BuiltinName, value: unknown): Handler | undefined {
  for (const [Class, handler] of registries.get(name) ?? []) {
    if (value instanceof Class) return handler;
  }
  return undefined;
}

export const builtins = new WeakSet<object>();

/** Which arguments choose the handler: those that `pick` gives must all have the same one. */
export function builtin<Signature>(
  name: BuiltinName,
  fallback: (...args: never[]) => unknown,
  pick = (args: unknown[]) => args.slice(0, 1),
): Signature {
  const dispatch = (...args: unknown[]) => {
    const [handler, ...others] = pick(args).map((value) => handlerFor(name, value));
    const isShared = handler && others.every((other) => other === handler);
    return (isShared ? handler : fallback)(...(args as never[]));
  };
  builtins.add(Object.defineProperty(dispatch, 'name', { value: name }));
  return dispatch as Signature;
}
