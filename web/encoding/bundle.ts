// Tensors that cross a wrapper's interface together, as one flat list or one mapping by path, and
// that its codecs take in groups. Whatever comes in is checked against the specs.
import { DeviceError, ValueError } from '../errors.js';
import { Outline } from '../function/outline.js';
import { asTensor } from '../function/variable.js';
import { isObjectKind, kindOf } from '../nest/node.js';
import { requireFit } from '../spec/check.js';
import type { Spec } from '../spec/spec.js';
import { Tensor } from '../tensor/index.js';
import { requireElements } from '../tensor/tensor.js';
import { recorder } from '../function/recorder.js';
import { fingerprints, requireFingerprint } from './fingerprint.js';

/** Tensors by slash-joined paths. */
export type Payload = Record<string, Tensor>;

export interface Group {
  readonly paths: readonly string[];
  readonly specs: readonly Spec[];
}

export const entryPath = (root: string, key: string) => `${root}[${JSON.stringify(key)}]`;

/** A quick test that `requireFit` would pass. */
export function fitsPlainly({ dtype, shape }: Spec, value: unknown): boolean {
  if (!(value instanceof Tensor) || value.dtype !== dtype) return false;
  const sizes = value.shape;
  const agrees = (size: unknown, axis: number) => size === null || size === sizes[axis];
  return sizes.length === shape!.length && shape!.every(agrees);
}

export function requireSpecs(specs: unknown, values: unknown, root: string, remedy: string): void {
  requireFit(new Outline(specs, 'specs'), new Outline(values, root), remedy);
}

/** The checks for NaN have to read results at once, which only the CPU allows. */
export function requireOnCpu(tensors: readonly Tensor[], pathOf: (index: number) => string): void {
  tensors.forEach((tensor, index) => {
    if (tensor.storage === recorder || !tensor.storage.refusal) return;
    const path = pathOf(index);
    requireElements(tensor, path);
    throw DeviceError.at(path, 'encoders run on the CPU. Pass `await x.toCpu()`.');
  });
}

export class Bundle {
  readonly paths: readonly string[];
  readonly #specs: readonly Spec[];
  readonly #sizes: readonly number[];
  readonly #remedy: string;

  /** `root` names it in errors. */
  constructor(
    readonly root: string,
    groups: readonly Group[],
    remedy: string,
    readonly fingerprint?: number,
  ) {
    this.paths = groups.flatMap(({ paths }) => paths);
    this.#specs = groups.flatMap(({ specs }) => specs);
    this.#sizes = groups.map(({ specs }) => specs.length);
    this.#remedy = remedy;
  }

  /** For one that serves as a mapping. */
  withDistinctPaths(): this {
    const seen = new Set<string>();
    const twice = this.paths.find((path) => seen.size === seen.add(path).size);
    if (twice === undefined) return this;
    const path = entryPath(this.root, twice);
    throw ValueError.at(path, 'two tensors would have this path. Rename a key.');
  }

  /** Cuts a list into the groups, unchecked. */
  cut(list: readonly Tensor[]): Tensor[][] {
    let next = 0;
    return this.#sizes.map((size) => list.slice(next, (next += size)));
  }

  fromList(given: unknown, root = this.root): Tensor[][] {
    const list = Array.isArray(given) ? Array.from(given, asTensor) : null;
    if (list?.length !== this.#specs.length || !this.#fits(list)) {
      requireSpecs([...this.#specs], list ?? given, root, this.#remedy);
    }
    requireOnCpu(list as Tensor[], (index) => `${root}[${index}]`);
    return this.cut(list as Tensor[]);
  }

  fromMapping(given: unknown): Tensor[][] {
    const { paths, root } = this;
    const mapping = given as Payload;
    const hasKeys = isObjectKind(kindOf(given)) && Object.keys(mapping).length === paths.length;
    const list = hasKeys ? paths.map((path) => asTensor(mapping[path])) : null;
    if (list === null || !this.#fits(list)) {
      const specs = Object.fromEntries(paths.map((path, at) => [path, this.#specs[at]]));
      requireSpecs(specs, given, root, this.#remedy);
    }
    if (this.fingerprint !== undefined) requireFingerprint(mapping, this.fingerprint);
    requireOnCpu(list as Tensor[], (index) => entryPath(root, paths[index]!));
    return this.cut(list as Tensor[]);
  }

  toMapping(groups: readonly (readonly Tensor[])[]): Payload {
    const mapping = Object.fromEntries(groups.flat().map((tensor, at) => [this.paths[at], tensor]));
    if (this.fingerprint !== undefined) fingerprints.set(mapping, this.fingerprint);
    return mapping;
  }

  #fits(list: readonly unknown[]): boolean {
    return this.#specs.every((spec, index) => fitsPlainly(spec, list[index]));
  }
}
