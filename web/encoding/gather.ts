// Many senders, and one receiver that wants their sum.
import { StructureError, ValueError } from '../errors.js';
import { Spec } from '../spec/spec.js';
import { scalar, Tensor } from '../tensor/index.js';
import { hasElements } from '../tensor/tensor.js';
import { requireSpecs, type Bundle, type Payload } from './bundle.js';
import { countDType } from './rehearsal.js';
import { isFinite } from './soundness.js';
import type { StateAggregationMode } from './stage.js';
import { checked, requireSetting } from './stages/checks.js';
import { Wrapper, type EncoderChoice, type InputOf, type TensorsOf } from './wrapper.js';

type List = readonly Tensor[];

/** Tensors by path, or one tensor if the spec is one and its root stage does not commute. */
export type Summand = Payload | Tensor;

function requireFiniteUpdates(updates: List, root: string): void {
  updates.forEach((update, index) => {
    const path = `${root}[${index}]`;
    if (isFinite(checked(update, path))) return;
    throw ValueError.at(path, 'it holds NaN or an infinity. Leave that sender out.');
  });
}

function checkCount(count: unknown): void {
  const isScalar = count instanceof Tensor && count.rank === 0;
  if (isScalar && !hasElements(count)) return;
  const value = isScalar ? Number(count.item()) : count;
  const isValid = Number.isInteger(value) && (value as number) >= 1;
  requireSetting(isValid, 'numSummands', 'the number of summands, 1 or more', count);
}

/** An encoder whose decoding is split around the sum, so that what commutes is done only once. */
export class GatherEncoder<Specs = Spec> {
  readonly inputTensorspec: Specs;
  /** Whether payloads can be summed as they are, so that `decodeBeforeSum` only checks them. */
  readonly fullyCommutesWithSum: boolean;
  /** One for each of the updates that `encode` gives. */
  readonly stateUpdateAggregationModes: readonly StateAggregationMode[];
  readonly #wrapper: Wrapper;
  readonly #params: Record<'encode' | 'before' | 'after', Bundle>;
  readonly #payload: Bundle;
  readonly #sum: Bundle;
  readonly #sumsOneTensor: boolean;

  /** `spec` has every size known. It may also be a structure of specs. */
  static fromEncoder<Specs>(encoder: EncoderChoice, spec: Specs): GatherEncoder<Specs> {
    return new GatherEncoder(encoder, spec);
  }

  constructor(encoder: EncoderChoice, spec: Specs) {
    const wrapper = (this.#wrapper = new Wrapper(encoder, spec));
    const { codecs } = wrapper;
    this.inputTensorspec = spec;
    this.fullyCommutesWithSum = codecs.every((codec) => codec.encoder.fullyCommutesWithSum);
    this.stateUpdateAggregationModes = wrapper.modes;
    this.#params = {
      encode: wrapper.list('params', 'encodeParams', 'getParams()[0]'),
      before: wrapper.list('params', 'beforeSumParams', 'getParams()[1]'),
      after: wrapper.list('params', 'afterSumParams', 'getParams()[2]'),
    };
    this.#payload = wrapper.mapping('payload', [
      ['tensors', 'encoded'],
      ['shapes', 'shapes'],
    ]);
    this.#sum = wrapper.mapping('sum', [['', 'summand']]);
    this.#sumsOneTensor = spec instanceof Spec && !codecs[0]!.encoder.stage.commutesWithSum;
  }

  initialState(): Tensor[] {
    return this.#wrapper.initialState();
  }

  /** Starts a round. All of its senders share the result. */
  getParams(state?: List | null): [encode: Tensor[], beforeSum: Tensor[], afterSum: Tensor[]] {
    const wrapper = this.#wrapper;
    const lists: [Tensor[], Tensor[], Tensor[]] = [[], [], []];
    const states = wrapper.state.fromList(state ?? this.initialState());
    wrapper.paramsOf(states).forEach(([encode, decode], leaf) => {
      const { encoder, layouts } = wrapper.codecs[leaf]!;
      const [before, after] = encoder.splitParamsByCommutingStructure(decode);
      lists[0].push(...layouts.encodeParams.flatten(encode));
      lists[1].push(...layouts.beforeSumParams.flatten(before));
      lists[2].push(...layouts.afterSumParams.flatten(after));
    });
    return lists;
  }

  encode(x: InputOf<Specs>, params: List): [payload: Payload, updates: Tensor[]] {
    const leaves = this.#wrapper.encode(x, this.#params.encode.fromList(params));
    return [
      this.#payload.toMapping(leaves.flatMap(({ encoded, shapes }) => [encoded, shapes])),
      leaves.flatMap(({ updates }) => updates),
    ];
  }

  /** What to add to the sum, leaf by leaf. A faulty payload is refused here. */
  decodeBeforeSum(payload: Readonly<Payload>, params: List): Summand {
    const groups = this.#payload.fromMapping(payload);
    const summands = this.#params.before.fromList(params).map((own, leaf) => {
      const sent = { encoded: groups[2 * leaf]!, params: own, shapes: groups[2 * leaf + 1]! };
      return this.#wrapper.decode('decodeBeforeSum', leaf, sent, 'tensors');
    });
    return this.#sumsOneTensor ? summands[0]![0]! : this.#sum.toMapping(summands);
  }

  /** The sum of the senders' inputs, not their mean. */
  decodeAfterSum(sum: Summand, params: List, numSummands: number | Tensor): TensorsOf<Specs> {
    const wrapper = this.#wrapper;
    checkCount(numSummands);
    if (this.#sumsOneTensor) {
      requireSpecs(this.inputTensorspec, sum, 'sum', 'Pass a sum of results of decodeBeforeSum.');
    }
    const groups = this.#sum.fromMapping(this.#sumsOneTensor ? { '': sum } : sum);
    const leaves = this.#params.after.fromList(params).map((own, leaf) => {
      const codec = wrapper.codecs[leaf]!;
      const dtype = countDType(codec.spec);
      const count =
        typeof numSummands === 'number' ? scalar(numSummands, dtype) : numSummands.astype(dtype);
      return codec.decodeAfterSum(groups[leaf]!, own, count);
    });
    return wrapper.assemble(leaves) as TensorsOf<Specs>;
  }

  /** Checks each sender's updates, and combines them by `stateUpdateAggregationModes`. */
  aggregateStateUpdates(senders: readonly List[]): Tensor[] {
    const isList = Array.isArray(senders) && senders.length > 0;
    requireSetting(isList, 'senders', "a list with each sender's updates", senders);
    const lists = senders.map((given, sender) => {
      const updates = this.#wrapper.updates.fromList(given, `senders[${sender}]`).flat();
      requireFiniteUpdates(updates, `senders[${sender}]`);
      return updates;
    });
    return this.#wrapper.aggregate(lists);
  }

  /** The state of the next round. `updates` are aggregated over the senders. */
  updateState(state: List | null | undefined, updates: List): Tensor[] {
    const wrapper = this.#wrapper;
    const states = wrapper.state.fromList(state ?? this.initialState());
    if (!Array.isArray(updates) || updates.length !== wrapper.modes.length) {
      const fault = `expected a list of ${wrapper.modes.length}, one tensor for each mode`;
      throw new StructureError(`updates: ${fault}. Use aggregateStateUpdates.`, 'updates');
    }
    requireFiniteUpdates(updates, 'updates');
    return wrapper.updateState(states, updates);
  }
}

/** For many senders, of whose inputs only the sum is wanted. */
export function asGatherEncoder<Specs>(encoder: EncoderChoice, spec: Specs): GatherEncoder<Specs> {
  return new GatherEncoder(encoder, spec);
}
