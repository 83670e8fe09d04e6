// Classes that count as containers.
import { ValueError } from '../errors.js';

/** A class's children: a list, or an object whose keys then appear in paths. */
export type Children = readonly unknown[] | Readonly<Record<string, unknown>>;

export interface ClassHandlers<Instance, Parts extends Children, Data> {
  /** Gives the children and, optionally, static data, which trees must share in order to match. */
  flatten(instance: Instance): readonly [children: Parts, data?: Data];
  unflatten(data: Data, children: Parts): Instance;
}

export interface Registration {
  /** The class's name, with a number after it if an earlier class had that name. */
  readonly name: string;
  readonly handlers: ClassHandlers<unknown, Children, unknown>;
}

const byPrototype = new Map<unknown, Registration>();
const byName = new Map<string, Registration>();

export function registrationOf(prototype: unknown): Registration | undefined {
  return byPrototype.get(prototype);
}

export function registrationNamed(name: string): Registration | undefined {
  return byName.get(name);
}

/** Makes instances of exactly this class containers. A subclass needs its own registration. */
export function register<Instance, Parts extends Children, Data = undefined>(
  Class: abstract new (...args: never[]) => Instance,
  handlers: ClassHandlers<Instance, Parts, Data>,
): void {
  if (
    typeof Class !== 'function' ||
    !Class.prototype ||
    typeof handlers?.flatten !== 'function' ||
    typeof handlers.unflatten !== 'function'
  ) {
    throw new ValueError(
      'nest.register takes a class and { flatten, unflatten }, where flatten(instance) gives ' +
        '[children, staticData] and unflatten(staticData, children) gives an instance.',
    );
  }
  const builtIn: unknown[] = [Object, Array, Map];
  if (builtIn.includes(Class) || byPrototype.has(Class.prototype)) {
    throw new ValueError(`${Class.name} is a container already. Register each class once.`);
  }
  const base = Class.name || 'Anonymous';
  let name = base;
  for (let count = 2; byName.has(name); count++) name = `${base}#${count}`;
  const registration = { name, handlers };
  byPrototype.set(Class.prototype, registration);
  byName.set(name, registration);
}
