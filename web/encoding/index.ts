// The entry `treejit/encoding`. See docs/encoding.md.
export type { Payload } from './bundle.js';
export { hadamardQuantization, identity, uniformQuantization } from './common.js';
export { EncoderComposer } from './composer.js';
export { Encoder } from './encoder.js';
export type { EncodedTree, ParamsTree, ShapeTree, StateTree, UpdateTree } from './encoder.js';
export { asGatherEncoder, GatherEncoder, type Summand } from './gather.js';
export { payloadFromBytes, payloadToBytes } from './payload-bytes.js';
export { randomKeys, type Seeded } from './random-keys.js';
export { asSimpleEncoder, SimpleEncoder } from './simple.js';
export { asAdaptiveStage, StateAggregationMode } from './stage.js';
export type { AdaptiveEncodingStage, EncodingStage, Params, Stage, Tensors } from './stage.js';
export * as stages from './stages/index.js';
export type { QuantizationOptions, RoundingOptions } from './stages/quantization.js';
export type { KashinOptions } from './stages/rotation.js';
export { decodeTree, encodeTree } from './tree.js';
export type { EncoderChoice, InputOf, TensorsOf } from './wrapper.js';
