// Static values as text. Two values have the same spelling exactly when they are the same static
// value, so the core can compare Map keys and a class's static data without seeing them.
import { LimitError } from '../errors.js';
import { kindOf, NodeKind, open } from './node.js';

const maxStaticDepth = 100;
const maxStaticLength = 1 << 20;

const identities = new WeakMap<WeakKey, number>();
let identityCount = 0;

/** A number that no other object, function or symbol ever gets. */
export function identityOf(value: WeakKey): number {
  if (!identities.has(value)) identities.set(value, ++identityCount);
  return identities.get(value)!;
}

/** Primitives by value, as `Object.is` tells them apart; everything else by identity. */
export function spellLeaf(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'symbol') {
    const key = Symbol.keyFor(value);
    if (key !== undefined) return `Symbol.for(${JSON.stringify(key)})`;
    return `<${String(value)} #${identityOf(value)}>`;
  }
  if (typeof value === 'function') return `<function ${value.name} #${identityOf(value)}>`;
  if (typeof value === 'object' && value !== null) {
    return `<${Object.getPrototypeOf(value)?.constructor?.name ?? 'Object'} #${identityOf(value)}>`;
  }
  return Object.is(value, -0) ? '-0' : String(value);
}

/** For a message about a value of the wrong kind. Unlike `String`, it takes anything. */
export function spellGiven(value: unknown): string {
  if (Object(value) !== value) return spellLeaf(value);
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  const tag = Object.prototype.toString.call(value).slice(8, -1).replace('Object', 'object');
  return `${/^[aeio]/i.test(tag) ? 'an' : 'a'} ${tag}`;
}

/** Containers by their contents, key order included. */
export function spellStatic(value: unknown, depth = 0): string {
  const kind = kindOf(value);
  if (kind === NodeKind.Leaf) return spellLeaf(value);
  const { keys, children, registration, data } = open(value, kind);
  let text = '';
  for (let index = 0; index < children.length; index++) {
    if (depth >= maxStaticDepth || text.length > maxStaticLength) {
      throw new LimitError(
        `A class's static data may nest ${maxStaticDepth} deep and take ${maxStaticLength} ` +
          'characters to spell. Check it for a cycle, and move bulk data into the children.',
      );
    }
    if (index > 0) text += ', ';
    if (keys) text += `${spellLeaf(keys[index])}: `;
    text += spellStatic(children[index], depth + 1);
  }
  if (registration) return `${registration.name}(${spellStatic(data, depth + 1)}) {${text}}`;
  return keys ? `${kind === NodeKind.Map ? 'Map ' : ''}{${text}}` : `[${text}]`;
}
