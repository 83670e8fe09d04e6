// What a stage is. Users write their own as objects or classes with these members.
import { ValueError } from '../errors.js';
import type { Tensor } from '../tensor/index.js';

export type Tensors = Record<string, Tensor>;
/** Tensors, which may change each round, and constants, which may not. */
export type Params = Record<string, unknown>;

/** How the senders' state updates combine. `STACK` gives them a new leading axis. */
export const StateAggregationMode = Object.freeze({
  SUM: 'SUM',
  MIN: 'MIN',
  MAX: 'MAX',
  STACK: 'STACK',
});
export type StateAggregationMode = keyof typeof StateAggregationMode;

interface StageBase<Encoded, DecodeParams> {
  readonly name: string;
  /** The outputs that a further stage may encode. */
  readonly compressibleTensorsKeys: readonly string[];
  /** Whether decoding a sum of encodings, given their count, equals the sum of their decodings. */
  readonly commutesWithSum: boolean;
  readonly decodeNeedsInputShape: boolean;
  /** Whether the sizes of its outputs depend on values. It then runs between traces. */
  readonly hasDataDependentShapes?: boolean;
  /** The constants that `decode` relies on, as text. A payload made with others is refused. */
  readonly settings?: string;
  /** No `numSummands` means one. `shape` is that of the input, if the stage asks for it. */
  decode(
    encoded: Encoded,
    params: DecodeParams,
    numSummands?: Tensor | number | null,
    shape?: readonly number[] | null,
  ): Tensor;
}

export interface EncodingStage<
  Encoded extends Partial<Tensors> = Partial<Tensors>,
  EncodeParams extends Params = Params,
  DecodeParams extends Params = EncodeParams,
> extends StageBase<Encoded, DecodeParams> {
  /** Runs afresh each round. */
  getParams(): [encode: EncodeParams, decode: DecodeParams];
  encode(x: Tensor, params: EncodeParams): Encoded;
}

/** A stage with state, which its caller keeps. */
export interface AdaptiveEncodingStage<
  Encoded extends Partial<Tensors> = Partial<Tensors>,
  State extends Tensors = Tensors,
  Updates extends Tensors = Tensors,
  EncodeParams extends Params = Params,
  DecodeParams extends Params = EncodeParams,
> extends StageBase<Encoded, DecodeParams> {
  readonly stateUpdateAggregationModes: Readonly<Record<keyof Updates, StateAggregationMode>>;
  initialState(): State;
  updateState(state: State, updates: Updates): State;
  getParams(state: State): [encode: EncodeParams, decode: DecodeParams];
  encode(x: Tensor, params: EncodeParams): [encoded: Encoded, updates: Updates];
}

export type Stage = EncodingStage | AdaptiveEncodingStage;

type Member = [name: string, isValid: (value: unknown) => boolean, expected: string];

const method = (name: string): Member => [name, (value) => typeof value === 'function', 'a method'];
const flag = (name: string): Member => [name, (value) => typeof value === 'boolean', 'a boolean'];

const plainMembers: Member[] = [
  ['name', (value) => typeof value === 'string', 'a string'],
  ['compressibleTensorsKeys', Array.isArray, 'a list of keys'],
  flag('commutesWithSum'),
  flag('decodeNeedsInputShape'),
  ...['getParams', 'encode', 'decode'].map(method),
];
const adaptiveMembers: Member[] = [
  ...['initialState', 'updateState'].map(method),
  [
    'stateUpdateAggregationModes',
    (modes) =>
      typeof modes === 'object' &&
      modes !== null &&
      Object.values(modes).every((mode) => Object.hasOwn(StateAggregationMode, mode)),
    "an object with 'SUM', 'MIN', 'MAX' or 'STACK' for each update",
  ],
];

function isAdaptive(stage: Stage): stage is AdaptiveEncodingStage {
  return adaptiveMembers.some(([name]) => name in Object(stage));
}

export function checkStage(stage: Stage): Stage {
  if (typeof stage !== 'object' || stage === null) {
    const remedy = 'Call one of `stages`, as in stages.flatten(), or write your own.';
    throw new ValueError(`stage: expected a stage, but got ${typeof stage}. ${remedy}`, 'stage');
  }
  const members = isAdaptive(stage) ? [...plainMembers, ...adaptiveMembers] : plainMembers;
  for (const [name, isValid, expected] of members) {
    if (isValid(Reflect.get(stage, name))) continue;
    throw new ValueError(`stage.${name}: a stage needs ${expected} here.`, `stage.${name}`);
  }
  return stage;
}

/** The adaptive interface of any stage. A plain one gets empty state. */
export function asAdaptiveStage(stage: Stage): AdaptiveEncodingStage {
  if (isAdaptive(stage)) return stage;
  return {
    name: stage.name,
    compressibleTensorsKeys: stage.compressibleTensorsKeys,
    commutesWithSum: stage.commutesWithSum,
    decodeNeedsInputShape: stage.decodeNeedsInputShape,
    hasDataDependentShapes: stage.hasDataDependentShapes,
    settings: stage.settings,
    stateUpdateAggregationModes: {},
    initialState: () => ({}),
    updateState: () => ({}),
    getParams: () => stage.getParams(),
    encode: (x, params) => [stage.encode(x, params), {}],
    decode: (...args) => stage.decode(...args),
  };
}
