// One node of a host tree: classify it, list its children, and rebuild it around new ones.
import { NodeKind } from '../core/enums.generated.js';
import { ValueError } from '../errors.js';
import { registrationOf, type Children, type Registration } from './registry.js';

export { NodeKind };

/** A container without its children. */
export interface Shell {
  readonly kind: NodeKind;
  /** In insertion order; null if the children are positional. Only a Map's can be non-strings. */
  readonly keys: readonly unknown[] | null;
  readonly registration: Registration | undefined;
  /** The static data of a registered class. */
  readonly data: unknown;
}

export interface Branch<Child = unknown> extends Shell {
  /** In the order of `keys`. The array belongs to the branch. */
  readonly children: Child[];
}

/** Containers from another realm (a frame, a test runner's sandbox) have their own prototypes. */
function kindOfUnusual(value: object, prototype: object): NodeKind {
  if (ArrayBuffer.isView(value)) return NodeKind.Leaf;
  if (registrationOf(prototype)) return NodeKind.Class;
  if (value instanceof Object || !Object.hasOwn(prototype, 'constructor')) return NodeKind.Leaf;
  const name = prototype.constructor?.name;
  if (name === 'Array' && Array.isArray(value)) return NodeKind.Array;
  if (name === 'Object') return NodeKind.Object;
  return name === 'Map' ? NodeKind.Map : NodeKind.Leaf;
}

export function kindOf(value: unknown): NodeKind {
  if (typeof value !== 'object' || value === null) return NodeKind.Leaf;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === Object.prototype) return NodeKind.Object;
  if (prototype === Array.prototype) return NodeKind.Array;
  if (prototype === null) return NodeKind.NullPrototypeObject;
  return prototype === Map.prototype ? NodeKind.Map : kindOfUnusual(value, prototype);
}

export function isObjectKind(kind: NodeKind): boolean {
  return kind === NodeKind.Object || kind === NodeKind.NullPrototypeObject;
}

function openInstance(instance: unknown): Branch {
  const registration = registrationOf(Object.getPrototypeOf(instance))!;
  const parts = registration.handlers.flatten(instance);
  const kind = Array.isArray(parts) && parts.length <= 2 ? kindOf(parts[0]) : NodeKind.Leaf;
  if (kind !== NodeKind.Array && !isObjectKind(kind)) {
    throw new ValueError(
      `The flatten of ${registration.name} must give [children, staticData], where children is ` +
        'an array or a plain object, as in `(point) => [[point.x, point.y], point.unit]`.',
    );
  }
  const { keys, children } = open(parts[0], kind);
  return { kind: NodeKind.Class, keys, registration, data: parts[1], children };
}

/** Lists the children of a container, whose kind `kindOf` gave. */
export function open(container: unknown, kind: NodeKind): Branch {
  let keys: unknown[] | null = null;
  let children: unknown[];
  if (kind === NodeKind.Array) {
    children = (container as unknown[]).slice();
  } else if (kind === NodeKind.Map) {
    keys = [...(container as Map<unknown, unknown>).keys()];
    children = [...(container as Map<unknown, unknown>).values()];
  } else if (kind === NodeKind.Class) {
    return openInstance(container);
  } else {
    keys = Object.keys(container as object);
    children = Object.values(container as object);
  }
  return { kind, keys, registration: undefined, data: undefined, children };
}

/** Assignment would take `__proto__` for the prototype. */
export function setOwn(target: Record<string, unknown>, key: string, value: unknown): void {
  if (key === '__proto__') {
    const descriptor = { value, writable: true, enumerable: true, configurable: true };
    Object.defineProperty(target, key, descriptor);
  } else {
    target[key] = value;
  }
}

function fill(target: Record<string, unknown>, keys: readonly unknown[], values: unknown[]) {
  for (let index = 0; index < keys.length; index++) {
    setOwn(target, keys[index] as string, values[index]);
  }
  return target;
}

// Beyond this, engines fill a hash table faster than they extend an object's layout key by key.
const manyKeys = 128;

/** A new container like `shell`. It may keep `children`, which are in the order of the keys. */
export function rebuild(shell: Shell, children: unknown[]): unknown {
  const { kind, keys } = shell;
  if (kind === NodeKind.Array) return children;
  if (kind === NodeKind.Object) {
    if (children.length <= manyKeys) return fill({}, keys!, children);
    return Object.setPrototypeOf(fill(Object.create(null), keys!, children), Object.prototype);
  }
  if (kind === NodeKind.NullPrototypeObject) return fill(Object.create(null), keys!, children);
  if (kind === NodeKind.Map) return new Map(keys!.map((key, index) => [key, children[index]]));
  const parts: Children = keys ? fill({}, keys, children) : children;
  return shell.registration!.handlers.unflatten(shell.data, parts);
}

/** The key of a child; for positional children, its index. */
export function keyAt(shell: Shell, position: number): unknown {
  return shell.keys ? shell.keys[position] : position;
}
