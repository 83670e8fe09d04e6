// The steps of one encoder for one spec, as cached traces over flat lists of tensors.
import type { AnyFunction } from '../function/jit.js';
import { leaves } from '../nest/flatten.js';
import type { Spec } from '../spec/spec.js';
import type { Tensor } from '../tensor/index.js';
import type { Encoder, Watcher } from './encoder.js';
import { fingerprintOf } from './fingerprint.js';
import { rehearse, type Layouts } from './rehearsal.js';
import { probe } from './soundness.js';
import type { StateAggregationMode } from './stage.js';
import { traced } from './traced.js';

type List = readonly Tensor[];

/** Decodes what was sent, under `watch` to find a fault. Gives the results and their `probe`. */
export type Decoder = (
  sent: { encoded: List; shapes: List; params: List },
  watch?: Watcher,
) => [results: Tensor[], probed: Tensor | null];

export class Codec {
  readonly layouts: Layouts;
  readonly fingerprint: number;
  readonly modes: StateAggregationMode[];
  readonly encode: (
    x: Tensor,
    params: List,
  ) => { encoded: Tensor[]; shapes: Tensor[]; updates: Tensor[]; probed: Tensor | null };
  readonly decode: Decoder;
  readonly decodeBeforeSum: Decoder;
  readonly decodeAfterSum: (sum: List, params: List, count: Tensor) => Tensor;
  readonly updateState: (state: List, updates: List) => Tensor[];

  constructor(
    readonly encoder: Encoder,
    readonly spec: Spec,
  ) {
    const layouts = (this.layouts = rehearse(encoder, spec));
    this.fingerprint = fingerprintOf(encoder, spec);
    this.modes = leaves(encoder.stateUpdateAggregationModes as unknown) as StateAggregationMode[];
    // Where sizes depend on the data, the stages run one by one, and each op is a cached trace.
    const cached = <Step extends AnyFunction>(name: string, step: Step): Step =>
      encoder.isTraceable ? traced(name, step) : step;
    const decoder = (name: string, decode: Decoder): Decoder => {
      const fast = cached(name, decode);
      return (sent, watch) => (watch ? decode(sent, watch) : fast(sent));
    };
    const withProbe = (results: Tensor[]): ReturnType<Decoder> => [results, probe(results)];

    this.encode = cached('encode', (x, params) => {
      const [encoded, updates, shapes] = encoder.encode(x, layouts.encodeParams.restore(params));
      return {
        encoded: layouts.encoded.flatten(encoded),
        shapes: layouts.shapes.flatten(shapes),
        updates: layouts.updates.flatten(updates),
        probed: probe([x]),
      };
    });
    this.decode = decoder('decode', ({ encoded, params, shapes }, watch) => {
      const decoded = encoder.decode(
        layouts.encoded.restore(encoded),
        layouts.decodeParams.restore(params),
        layouts.shapes.restore(shapes),
        watch,
      );
      return withProbe([decoded]);
    });
    this.decodeBeforeSum = decoder('decodeBeforeSum', ({ encoded, params, shapes }, watch) => {
      const summand = encoder.decodeBeforeSum(
        layouts.encoded.restore(encoded),
        layouts.beforeSumParams.restore(params),
        layouts.shapes.restore(shapes),
        watch,
      );
      return withProbe(layouts.summand.flatten(summand));
    });
    this.decodeAfterSum = cached('decodeAfterSum', (sum, params, count) =>
      encoder.decodeAfterSum(
        layouts.summand.restore(sum),
        layouts.afterSumParams.restore(params),
        count,
        // The shapes that these stages need are all constants.
        layouts.shapes.restore([]),
      ),
    );
    this.updateState = cached('updateState', (state, updates) =>
      layouts.state.flatten(
        encoder.updateState(layouts.state.restore(state), layouts.updates.restore(updates)),
      ),
    );
  }
}

const mostCodecs = 4096;
const codecs = new WeakMap<Encoder, Map<string, Codec>>();

/** Leaves and wrappers with one encoder and spec share their traces. */
export function codecFor(encoder: Encoder, spec: Spec): Codec {
  const known = codecs.get(encoder) ?? new Map<string, Codec>();
  codecs.set(encoder, known);
  const key = `${spec.dtype} ${spec.shape!.join()}`;
  const codec = known.get(key) ?? new Codec(encoder, spec);
  known.set(key, codec);
  if (known.size > mostCodecs) known.delete(known.keys().next().value!);
  return codec;
}
