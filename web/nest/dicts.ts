// Splitting and merging nested mappings. Unlike the rest of nest, these treat an array as one value.
import { StructureError, ValueError } from '../errors.js';
import { spellPath, type Step } from './encode.js';
import { Budget } from './limits.js';
import { isObjectKind, kindOf, NodeKind, open, rebuild, type Shell } from './node.js';

type Entry = readonly [key: unknown, value: unknown];

function isMapping(value: unknown): boolean {
  const kind = kindOf(value);
  return isObjectKind(kind) || kind === NodeKind.Map;
}

function budgetOf(mapping: unknown, caller: string): Budget {
  if (!isMapping(mapping)) {
    const actual = Array.isArray(mapping) ? 'an array' : mapping === null ? 'null' : typeof mapping;
    const message = `tree: nest.${caller} takes a plain object or a Map, but got ${actual}.`;
    throw new StructureError(message, 'tree');
  }
  return new Budget(mapping, 'tree', (value) => !isMapping(value));
}

function withEntries(shell: Shell, entries: readonly Entry[]): unknown {
  const values = entries.map(([, value]) => value);
  return rebuild({ ...shell, keys: entries.map(([key]) => key) }, values);
}

/** The values that fail the test, then those that pass. Both sides keep every nested mapping. */
export function splitDict(tree: unknown, test: (value: unknown) => boolean): [unknown, unknown] {
  const budget = budgetOf(tree, 'splitStatic');
  const split = (mapping: unknown, depth: number): [unknown, unknown] => {
    const branch = open(mapping, kindOf(mapping));
    budget.spend(branch.children.length, depth);
    const failed: Entry[] = [];
    const passed: Entry[] = [];
    for (const [position, key] of branch.keys!.entries()) {
      const value = branch.children[position];
      if (isMapping(value)) {
        const sides = split(value, depth + 1);
        failed.push([key, sides[0]]);
        passed.push([key, sides[1]]);
      } else {
        (test(value) ? passed : failed).push([key, value]);
      }
    }
    return [withEntries(branch, failed), withEntries(branch, passed)];
  };
  return split(tree, 0);
}

/** The inverse of `splitStatic`. Both have each nested mapping, and only one has any other key. */
export function mergeDicts<A extends object, B extends object>(a: A, b: B): A & B {
  const budget = budgetOf(a, 'mergeDicts');
  budgetOf(b, 'mergeDicts');
  const steps: Step[] = [];
  const refuse = (step: Step, fault: string): never => {
    throw ValueError.at(
      spellPath('tree', [...steps, step]),
      `${fault}. Pass the two results of nest.splitStatic.`,
    );
  };
  const oneSided = 'only one side has a mapping here';

  const merge = (first: unknown, second: unknown): unknown => {
    const left = open(first, kindOf(first));
    const right = open(second, kindOf(second));
    budget.spend(left.children.length, steps.length);
    const merged = new Map(left.keys!.map((key, position) => [key, left.children[position]]));
    const rightValues = new Map(
      right.keys!.map((key, position) => [key, right.children[position]]),
    );
    for (const [position, key] of left.keys!.entries()) {
      const [value, other] = [merged.get(key), rightValues.get(key)];
      if (isMapping(value) !== isMapping(other)) refuse([left, position], oneSided);
      if (isMapping(value)) {
        steps.push([left, position]);
        merged.set(key, merge(value, other));
        steps.pop();
      } else if (rightValues.has(key)) {
        refuse([left, position], 'both sides have a value');
      }
    }
    for (const [position, key] of right.keys!.entries()) {
      if (merged.has(key)) continue;
      if (isMapping(right.children[position])) refuse([right, position], oneSided);
      merged.set(key, right.children[position]);
    }
    // Only a Map holds every kind of key.
    return withEntries(right.kind === NodeKind.Map ? right : left, [...merged]);
  };
  return merge(a, b) as A & B;
}
