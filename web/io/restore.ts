// Filling a model from a checkpoint by name. Everything is checked before anything is assigned.
import { StructureError, ValueError } from '../errors.js';
import { Variable } from '../function/variable.js';
import { pathsOf } from '../nest/flatten.js';
import { spellLeaf } from '../nest/spelling.js';
import { assemble, flattenNamed } from '../nest/structure.js';
import type { Path, ReplaceLeaves } from '../nest/types.js';
import { isSpecified, type Spec } from '../spec/spec.js';
import type { TypedArray } from '../tensor/dtype.js';
import type { Tensor } from '../tensor/tensor.js';
import {
  describeLeaf,
  fits,
  requireElements,
  sameElements,
  tensorFor,
  type Storable,
} from './leaves.js';
import { nameOf } from './names.js';

export interface RestoreOptions {
  /** Is applied to the stored names. */
  readonly renamer?: { rename(name: string): string } | ((name: string) => string);
  /** Whether a stored name that the template does not use is an error too. */
  readonly strict?: boolean;
}

/** `Tree` with tensors for its specs and typed arrays. */
export type Restored<Tree> = ReplaceLeaves<Tree, Spec | TypedArray, Tensor>;

const faults = ['missing', 'mismatched', 'colliding', 'unused'] as const;
type Fault = (typeof faults)[number];
type Findings = Record<Fault, { name: string; text: string }[]>;

const listedAtMost = 20;

/** Lists every name that kept `restore` from filling its template. */
export class RestoreError extends StructureError {
  override name = 'RestoreError';
  /** The template's names for which nothing is stored. */
  readonly missing: string[];
  /** The template's names for which another shape or dtype is stored. */
  readonly mismatched: string[];
  /** Names that several stored entries have, once renamed. */
  readonly colliding: string[];
  /** Stored names, before renaming, that the template has no place for. */
  readonly unused: string[];

  /** @internal */
  constructor(findings: Findings, path: string) {
    const lines = faults.flatMap((fault) => {
      const texts = findings[fault].map(({ text }) => `  ${fault}: ${text}`);
      const hidden = texts.splice(listedAtMost).length;
      return hidden > 0 ? [...texts, `  ${fault}: ${hidden} more`] : texts;
    });
    super(
      `${path}: the stored tree does not fit, so nothing was restored.\n${lines.join('\n')}\n` +
        'Names are keys joined by "/". A renamer maps stored names to those of the template.',
      path,
    );
    const namesOf = (fault: Fault) => findings[fault].map(({ name }) => name);
    this.missing = namesOf('missing');
    this.mismatched = namesOf('mismatched');
    this.colliding = namesOf('colliding');
    this.unused = namesOf('unused');
  }
}

interface Entry {
  readonly storedName: string;
  readonly name: string;
  /** Equal for equal paths. The keys "a/b" and "a", "b" share a name, and only this tells them apart. */
  readonly place: string;
  readonly value: unknown;
}

function entriesOf(values: unknown[], paths: Path[], renamer?: RestoreOptions['renamer']): Entry[] {
  return paths.map((path, leaf) => {
    const storedName = nameOf(path);
    const name =
      typeof renamer === 'function'
        ? renamer(storedName)
        : (renamer?.rename(storedName) ?? storedName);
    const place = name === storedName ? path.map(spellLeaf).join() : `renamed ${leaf}`;
    return { storedName, name, place, value: values[leaf] };
  });
}

function groupByName(entries: Entry[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) {
    if (!groups.has(entry.name)) groups.set(entry.name, []);
    groups.get(entry.name)!.push(entry);
  }
  return groups;
}

function storedText({ storedName, name }: Entry): string {
  return spellLeaf(storedName) + (name === storedName ? '' : ` (renamed ${spellLeaf(name)})`);
}

/** For each slot of the template, the stored entry that fills it. */
function pairByName(slots: Entry[], stored: Entry[], findings: Findings): Map<Entry, Entry> {
  const pairs = new Map<Entry, Entry>();
  const slotsByName = groupByName(slots);
  for (const [name, entries] of groupByName(stored)) {
    const candidates = slotsByName.get(name) ?? [];
    if (entries.length > 1 && entries.some((entry) => entry.storedName !== name)) {
      const sources = entries.map((entry) => spellLeaf(entry.storedName)).join(', ');
      findings.colliding.push({ name, text: `${sources} would all be ${spellLeaf(name)}` });
      continue;
    }
    const isPlain = entries.length === 1 && candidates.length === 1;
    const byPlace = new Map(candidates.map((slot) => [slot.place, slot]));
    for (const entry of entries) {
      const slot = isPlain ? candidates[0] : byPlace.get(entry.place);
      if (slot) pairs.set(slot, entry);
      else findings.unused.push({ name: entry.storedName, text: storedText(entry) });
    }
  }
  return pairs;
}

/** Notes what is wrong with the pairs, and gives the position of the first faulty slot, or -1. */
function check(slots: Entry[], pairs: Map<Entry, Entry>, findings: Findings): number {
  const colliding = new Set(findings.colliding.map(({ name }) => name));
  // One Variable may have several names, any of which suffices.
  const sources = new Map<unknown, Entry>();
  for (const [slot, entry] of pairs) {
    if (slot.value instanceof Variable && fits(slot.value, entry.value))
      sources.set(slot.value, entry);
  }
  const isFaulty = slots.map((slot) => {
    const { name, value } = slot;
    const entry = pairs.get(slot);
    const alias = sources.get(value);
    const note = (fault: Fault, text: string) => findings[fault].push({ name, text }) > 0;
    if (colliding.has(name)) return true;
    if (!entry) return isSpecified(value) && !alias && note('missing', spellLeaf(name));
    if (!fits(value, entry.value)) {
      const stored = `${storedText(entry)} is ${describeLeaf(entry.value)}`;
      return note('mismatched', `${stored}, but the template has ${describeLeaf(value)}`);
    }
    if (!alias || alias === entry || sameElements(alias.value as Storable, entry.value as Storable))
      return false;
    return note(
      'colliding',
      `${storedText(entry)} and ${storedText(alias)} differ, but fill one Variable`,
    );
  });
  return isFaulty.indexOf(true);
}

/**
 * A tree like `template`, with the leaves of `stored` that have the same names. Variables are
 * assigned, and stay in the result. Static leaves that nothing is stored for keep their values.
 */
export function restore<Tree>(
  template: Tree,
  stored: unknown,
  options: RestoreOptions = {},
): Restored<Tree> {
  const { renamer, strict } = options ?? {};
  if (stored instanceof Promise || stored instanceof ArrayBuffer || stored instanceof Uint8Array) {
    throw new ValueError('restore takes a loaded tree: restore(template, await load(bytes)).');
  }
  if (renamer && typeof renamer !== 'function' && typeof renamer.rename !== 'function') {
    throw new ValueError(
      'The renamer must be a function, or `new Renamer(rules)` from treejit/util.',
    );
  }
  const [templateLeaves, structure] = flattenNamed(template, 'template');
  const [storedLeaves, storedStructure] = flattenNamed(stored, 'stored');
  storedLeaves.forEach((leaf, index) =>
    requireElements(leaf, () => storedStructure.pathOf(index, 'stored')),
  );
  templateLeaves.forEach((leaf, index) => {
    if (leaf instanceof Variable) requireElements(leaf, () => structure.pathOf(index, 'template'));
  });
  const slots = entriesOf(templateLeaves, pathsOf(structure));
  const findings: Findings = { missing: [], mismatched: [], colliding: [], unused: [] };
  const pairs = pairByName(
    slots,
    entriesOf(storedLeaves, pathsOf(storedStructure), renamer),
    findings,
  );
  const faulty = check(slots, pairs, findings);
  if (faulty >= 0 || findings.colliding.length > 0 || (strict && findings.unused.length > 0)) {
    throw new RestoreError(findings, faulty >= 0 ? structure.pathOf(faulty, 'template') : 'stored');
  }

  // Whatever can fail comes first, and every stored Variable is read before any is written.
  const values = slots.map((slot) => {
    const entry = pairs.get(slot);
    if (!entry) return slot.value;
    return isSpecified(slot.value) ? tensorFor(slot.value, entry.value as Storable) : entry.value;
  });
  const leaves = slots.map((slot, leaf) =>
    slot.value instanceof Variable ? slot.value : values[leaf],
  );
  const result = assemble(structure, leaves);
  slots.forEach((slot, leaf) => {
    if (slot.value instanceof Variable && pairs.has(slot))
      slot.value.assign(values[leaf] as Tensor);
  });
  return result as Restored<Tree>;
}
