// print, which a trace repeats on every call.
import { stageEffect } from '../control/effects.js';
import { isTensor, settled } from '../control/values.js';
import { inTrace } from '../function/in-trace.js';
import { recorder } from '../function/recorder.js';
import { kindOf, NodeKind, open } from '../nest/node.js';
import { assemble, flattenNamed } from '../nest/structure.js';
import { scalar } from '../tensor/create.js';
import { Dim } from '../tensor/dim.js';
import { isComplex, isInexact } from '../tensor/dtype.js';
import { shortest } from '../tensor/print.js';
import type { Tensor } from '../tensor/tensor.js';
import { current } from './numbers.js';
import { builtin, handlerFor } from './registry.js';

export interface PrintOptions {
  /** Between the values; a space by default. */
  sep?: string;
  /** After them; a newline by default. */
  end?: string;
  /** Gets the text. By default it goes to `console.log`, which always ends the line. */
  write?: (text: string) => void;
}

const optionTypes: Record<string, string> = { sep: 'string', end: 'string', write: 'function' };

function areOptions(value: unknown): boolean {
  const entries = kindOf(value) === NodeKind.Object ? Object.entries(value as object) : [];
  return (
    entries.length > 0 && entries.every(([name, option]) => typeof option === optionTypes[name])
  );
}

function spell(value: unknown): string {
  const kind = kindOf(value);
  if (kind !== NodeKind.Leaf) {
    const { keys, children } = open(value, kind);
    const parts = children.map((child, at) => (keys ? `${String(keys[at])}: ` : '') + spell(child));
    return keys ? `{${parts.join(', ')}}` : `[${parts.join(', ')}]`;
  }
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  if (!isTensor(value) || value.rank > 0 || isComplex(value.dtype)) return String(value);
  return String(isInexact(value.dtype) ? shortest(value.item(), value.dtype) : value.item());
}

const log = (text: string) => console.log(text.replace(/\n$/, ''));

function stagePrint(leaves: unknown[], emit: (leaves: unknown[]) => void): void {
  const texts = leaves.map((leaf) => (isTensor(leaf) ? null : spell(leaf)));
  stageEffect(leaves.filter(isTensor), [], serverOf(texts, emit));
}

// Out here, so that the closure holds no traced tensor.
function serverOf(texts: (string | null)[], emit: (leaves: unknown[]) => void) {
  return (operands: Tensor[]) => {
    let next = 0;
    emit(texts.map((text) => text ?? operands[next++]));
  };
}

/**
 * Writes its arguments on one line. A last one that has only the keys of `PrintOptions` is taken
 * for those. In a traced function, it writes the values of every call, in program order.
 */
export const print = builtin<(...values: unknown[]) => void>(
  'print',
  (...args: unknown[]) => {
    const options = (areOptions(args.at(-1)) ? args.pop() : {}) as PrintOptions;
    const { sep = ' ', end = '\n', write = log } = options;
    const [given, structure] = flattenNamed(args, 'args');
    const emit = (leaves: unknown[]) =>
      void write((assemble(structure, leaves) as unknown[]).map(spell).join(sep) + end);
    const leaves = given.map(current).map((leaf) => {
      if (leaf instanceof Dim) return scalar(leaf, 'int32');
      return isTensor(leaf) ? settled(leaf) : leaf;
    });
    if (!recorder && !leaves.some((leaf) => isTensor(leaf) && leaf.device)) return emit(leaves);
    inTrace('print', () => stagePrint(leaves, emit));
  },
  (args) => [args.find((value) => handlerFor('print', value))],
);
