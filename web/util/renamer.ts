// Maps names to names, such as those in a checkpoint to those of a model.
import { ValueError } from '../errors.js';
import { isObjectKind, kindOf, NodeKind } from '../nest/node.js';
import { spellStatic } from '../nest/spelling.js';

type Rename = (name: string) => string;
type Replacement = string | ((match: string, ...groups: never[]) => string);

export type RenameRules =
  | Readonly<Record<string, string>>
  | ReadonlyMap<string, string>
  | readonly (readonly [pattern: RegExp | string, replacement: Replacement])[]
  | Rename;

function refuse(rule: unknown, expected: string, cause?: unknown): never {
  const message = `A Renamer takes ${expected}, but got ${spellStatic(rule)}.`;
  throw new ValueError(message, '', cause === undefined ? {} : { cause });
}

function fromLiterals(entries: Iterable<readonly [string, string]>): Rename {
  const replacements = new Map(entries);
  if (replacements.size === 0) return (name) => name;
  const alternatives = Array.from(replacements, ([key, value]) => {
    if (typeof key !== 'string' || key === '' || typeof value !== 'string') {
      refuse([key, value], 'a mapping from strings that are not empty to strings');
    }
    return key.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  });
  const pattern = new RegExp(alternatives.join('|'), 'g');
  return (name) => name.replace(pattern, (key) => replacements.get(key)!);
}

function fromPair(rule: unknown): Rename {
  const [pattern, replacement] = (Array.isArray(rule) ? rule : []) as [RegExp | string, string];
  if (
    !(typeof pattern === 'string' || typeof pattern?.source === 'string') ||
    !['string', 'function'].includes(typeof replacement)
  ) {
    refuse(rule, 'a list of [pattern, replacement] pairs');
  }
  const flags = typeof pattern === 'string' ? '' : pattern.flags.replaceAll(/[gy]/g, '');
  try {
    const everywhere = new RegExp(pattern, `${flags}g`);
    return (name) => name.replace(everywhere, replacement);
  } catch (cause) {
    return refuse(
      pattern,
      'patterns that are regular expressions (literal text goes in a mapping)',
      cause,
    );
  }
}

function stepsOf(rules: RenameRules): Rename[] {
  if (typeof rules === 'function') return [rules];
  if (Array.isArray(rules)) return rules.map(fromPair);
  if (kindOf(rules) === NodeKind.Map) return [fromLiterals(rules as ReadonlyMap<string, string>)];
  if (isObjectKind(kindOf(rules))) return [fromLiterals(Object.entries(rules))];
  return refuse(rules, 'an object, a Map, a list of [pattern, replacement] pairs or a function');
}

/** Maps names to names, as those of a checkpoint to those of a model. */
export class Renamer {
  readonly #steps: Rename[];

  /**
   * An object or a Map replaces literal text in one pass, and its earliest key wins. A list of
   * pairs replaces every match of each regular expression in turn. `chain` is applied afterwards.
   */
  constructor(rules: RenameRules, chain?: Renamer | RenameRules | null) {
    this.#steps = stepsOf(rules);
    if (chain instanceof Renamer) this.#steps.push((name) => chain.rename(name));
    else if (chain) this.#steps.push(...stepsOf(chain));
  }

  rename(name: string): string {
    if (typeof name !== 'string') refuse(name, 'a string to rename');
    for (const step of this.#steps) {
      name = step(name);
      if (typeof name !== 'string') refuse(name, 'a function that gives a string');
    }
    return name;
  }
}
