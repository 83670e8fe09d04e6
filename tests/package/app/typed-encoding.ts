// Compiles only if treejit/encoding keeps the types of trees, and takes stages that users write.
import { ones, scalar, spec, specOf, type Tensor } from 'treejit';
import * as encoding from 'treejit/encoding';

const { asGatherEncoder, asSimpleEncoder, EncoderComposer, stages } = encoding;
const encoder = encoding.hadamardQuantization(4);
const tree = { layers: [{ w: ones([2, 2]) }] };

const simple = asSimpleEncoder(encoder, spec([2]));
export const vector: Tensor = simple.decode(simple.encode(new Float32Array(2))[0]);

const gather = asGatherEncoder(encoder, specOf(tree));
const [encodeParams, beforeSum, afterSum] = gather.getParams(gather.initialState());
const summand = gather.decodeBeforeSum(gather.encode(tree, encodeParams)[0], beforeSum);
export const sum: typeof tree = gather.decodeAfterSum(summand, afterSum, 1);

const bytes: Uint8Array = encoding.payloadToBytes(encoding.encodeTree(encoder, tree)[0]);
export const back: typeof tree = encoding.decodeTree(
  encoder,
  encoding.payloadFromBytes(bytes),
  tree,
);

type Scale = { scale: Tensor };
const rescale: encoding.AdaptiveEncodingStage<{ values: Tensor }, Scale, Scale, Scale> = {
  name: 'rescale',
  compressibleTensorsKeys: ['values'],
  commutesWithSum: true,
  decodeNeedsInputShape: false,
  stateUpdateAggregationModes: { scale: 'MAX' },
  initialState: () => ({ scale: scalar(1) }),
  updateState: (_state, updates) => updates,
  getParams: (state) => [state, state],
  encode: (x, { scale }) => [{ values: x.div(scale) }, { scale: x.abs().max() }],
  decode: ({ values }, { scale }) => values.mul(scale),
};

export const composed: encoding.Encoder = new EncoderComposer(stages.bitpacking(4))
  .addParent(stages.prngQuantization(4), 'quantized_values')
  .addParent(stages.kashin({ numIters: 2 }), 'kashin_hadamard_values')
  .addParent(stages.splitBySmallValue(), 'non_zero_values')
  .addParent(rescale, 'values')
  .make();
