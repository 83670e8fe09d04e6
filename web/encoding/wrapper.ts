// What the simple and the gather encoder share: a codec for each leaf of the input, and the checks.
import { ValueError } from '../errors.js';
import { pathsOf } from '../nest/flatten.js';
import { assemble, flattenNamed, leavesAt, type Structure } from '../nest/structure.js';
import type { Path, ReplaceLeaves } from '../nest/types.js';
import { asTensor, type Variable } from '../function/variable.js';
import { Spec } from '../spec/spec.js';
import type { TypedArray } from '../tensor/dtype.js';
import { stack, type Tensor } from '../tensor/index.js';
import { Bundle, entryPath, fitsPlainly, requireOnCpu, requireSpecs } from './bundle.js';
import { codecFor, type Codec, type Decoder } from './codec.js';
import { Encoder } from './encoder.js';
import { combined } from './fingerprint.js';
import { joinPath } from './layout.js';
import type { Layouts } from './rehearsal.js';
import { blaming, isClean, isFinite, refusePayload } from './soundness.js';
import type { StateAggregationMode } from './stage.js';

/** One encoder for all leaves, or a function that picks one for each. */
export type EncoderChoice = Encoder | ((spec: Spec, path: Path) => Encoder);
/** What fits a spec, or a structure of them. */
export type TensorsOf<Specs> = ReplaceLeaves<Specs, Spec, Tensor>;
export type InputOf<Specs> = ReplaceLeaves<Specs, Spec, Tensor | Variable | TypedArray>;

/** The first segment of some paths, and the tensors that they name. */
type Section = readonly [segment: string, layout: keyof Layouts];

const aggregators: Record<StateAggregationMode, (stacked: Tensor) => Tensor> = {
  SUM: (stacked) => stacked.sum(0).astype(stacked.dtype),
  MIN: (stacked) => stacked.min(0),
  MAX: (stacked) => stacked.max(0),
  STACK: (stacked) => stacked,
};

export class Wrapper {
  readonly codecs: readonly Codec[];
  readonly modes: readonly StateAggregationMode[];
  readonly state: Bundle;
  readonly updates: Bundle;
  readonly #fingerprint: number;
  readonly #specs: unknown;
  readonly #structure: Structure;
  readonly #leafPaths: readonly Path[];

  constructor(choice: EncoderChoice, specs: unknown) {
    const [leaves, structure] = flattenNamed(specs, 'spec');
    this.#specs = assemble(structure, leaves);
    this.#structure = structure;
    this.#leafPaths = pathsOf(structure);
    this.codecs = leaves.map((spec, leaf) => {
      if (!(spec instanceof Spec) || !spec.shape?.every((size) => typeof size === 'number')) {
        const path = structure.pathOf(leaf, 'spec');
        const given = spec instanceof Spec ? spec.toString() : `this ${typeof spec}`;
        const fault = `expected a spec with every size known, but got ${given}`;
        throw ValueError.at(path, `${fault}. Use tj.specOf on tensors alone.`);
      }
      const encoder = typeof choice === 'function' ? choice(spec, this.#leafPaths[leaf]!) : choice;
      if (encoder instanceof Encoder) return codecFor(encoder, spec);
      const remedy = 'Get one from make() of an EncoderComposer, or from hadamardQuantization(4).';
      throw new ValueError(`encoder: expected an Encoder. ${remedy}`, 'encoder');
    });
    this.#fingerprint = combined(this.codecs.map(({ fingerprint }) => fingerprint));
    this.modes = Object.freeze(this.codecs.flatMap(({ modes }) => modes));
    this.state = this.list('state', 'state', 'initialState or updateState');
    this.updates = this.list('updates', 'updates', 'encode');
  }

  /** `source` is the method that gives it. */
  list(root: string, layout: keyof Layouts, source: string): Bundle {
    const groups = this.codecs.map(({ layouts }) => layouts[layout]);
    return new Bundle(root, groups, `Pass the list that this encoder's ${source} gives.`);
  }

  /** It has a group for each section of each leaf. A payload also has the fingerprint. */
  mapping(root: string, sections: readonly Section[]): Bundle {
    const groups = this.codecs.flatMap(({ layouts }, leaf) =>
      sections.map(([segment, layout]) => ({
        paths: layouts[layout].paths.map((path) => this.#pathIn(leaf, segment, path)),
        specs: layouts[layout].specs,
      })),
    );
    const remedy = 'Both sides need the same encoder and spec.';
    const fingerprint = root === 'payload' ? this.#fingerprint : undefined;
    return new Bundle(root, groups, remedy, fingerprint).withDistinctPaths();
  }

  assemble(leaves: readonly Tensor[]): unknown {
    return assemble(this.#structure, leaves);
  }

  initialState(): Tensor[] {
    return this.codecs.flatMap(({ encoder, layouts }) =>
      layouts.state.flatten(encoder.initialState()),
    );
  }

  /** Not traced, so that a stage may draw on the host's randomness. */
  paramsOf(state: readonly Tensor[][]) {
    return this.codecs.map(({ encoder, layouts }, leaf) =>
      encoder.getParams(layouts.state.restore(state[leaf]!)),
    );
  }

  encode(x: unknown, params: readonly Tensor[][]) {
    const remedy = "Pass what fits the encoder's spec.";
    const given = leavesAt(this.#structure, x, { isPrefix: true, root: 'x', remedy });
    const tensors = given.map(asTensor) as Tensor[];
    if (!this.codecs.every(({ spec }, leaf) => fitsPlainly(spec, tensors[leaf]))) {
      requireSpecs(this.#specs, x, 'x', remedy);
    }
    const pathOf = (leaf: number) => this.#structure.pathOf(leaf, 'x');
    requireOnCpu(tensors, pathOf);
    return this.codecs.map((codec, leaf) => {
      const results = codec.encode(tensors[leaf]!, params[leaf]!);
      if (isClean(results.probed)) return results;
      const fault = 'it holds NaN or an infinity, which cannot be encoded';
      throw ValueError.at(pathOf(leaf), `${fault}. Skip this update.`);
    });
  }

  /**
   * Decodes one leaf of a payload, or refuses it by path. The leaf's encoded tensors are under
   * `segment`.
   */
  decode(
    step: 'decode' | 'decodeBeforeSum',
    leaf: number,
    sent: Parameters<Decoder>[0],
    segment: string,
  ): Tensor[] {
    const codec = this.codecs[leaf]!;
    const expected = step === 'decode' ? [codec.spec] : codec.layouts.summand.specs;
    let failure;
    try {
      const [results, probed] = codec[step](sent);
      const fits = results.every((result, index) => fitsPlainly(expected[index]!, result));
      if (isClean(probed) && fits) return results;
    } catch (error) {
      failure = error;
    }

    const { paths } = codec.layouts.encoded;
    const spell = (path: string) => entryPath('payload', this.#pathIn(leaf, segment, path));
    const spoilt = sent.encoded.findIndex((tensor) => !isFinite(tensor));
    if (spoilt >= 0) refusePayload(spell(paths[spoilt]!), 'it holds NaN or an infinity.');
    // Of a stage's own tensors, the first is what gives the others their meaning.
    const firstUnder = (keys: string[]) => {
      const start = joinPath(keys);
      const isUnder = (path: string) => start === '' || `${path}/`.startsWith(`${start}/`);
      return spell(paths.find(isUnder) ?? start);
    };
    codec[step](sent, blaming(firstUnder));
    if (failure) throw failure;
    return refusePayload(spell(''), 'it does not decode to finite tensors that fit the spec.');
  }

  /** `senders` holds each one's updates, as a flat list. */
  aggregate(senders: readonly (readonly Tensor[])[]): Tensor[] {
    return this.modes.map((mode, index) =>
      aggregators[mode](stack(senders.map((updates) => updates[index]!))),
    );
  }

  updateState(state: readonly Tensor[][], updates: readonly Tensor[]): Tensor[] {
    const groups = this.updates.cut(updates);
    return this.codecs.flatMap((codec, leaf) =>
      state[leaf]!.length > 0 ? codec.updateState(state[leaf]!, groups[leaf]!) : [],
    );
  }

  #pathIn(leaf: number, ...segments: string[]): string {
    return joinPath([...this.#leafPaths[leaf]!, ...segments.filter((each) => each !== '')]);
  }
}
