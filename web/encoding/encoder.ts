// A tree of stages with the interface of one adaptive stage.
import { ValueError } from '../errors.js';
import { tensor, Tensor } from '../tensor/index.js';
import type { AdaptiveEncodingStage, Params, StateAggregationMode, Tensors } from './stage.js';

/** A value under `Key` for each stage, with those of its children by the output that they encode. */
export type StageTree<Key extends string, Value> = Record<Key, Value> & {
  children: Record<string, StageTree<Key, Value>>;
};
export type StateTree = StageTree<'state', Tensors>;
export type UpdateTree = StageTree<'tensors', Tensors>;
/** Null where a split has left a stage to the other side. */
export type ParamsTree = StageTree<'params', Params | null>;
/** Null where a stage needs none, and a tensor where it depends on the data. */
export type ShapeTree = StageTree<'shape', readonly number[] | Tensor | null>;
/** A stage's outputs, each replaced by those of the child that encodes it. */
export interface EncodedTree {
  [key: string]: Tensor | EncodedTree;
}

/** Runs one stage's decoding. `keys` lead to its outputs. */
export type Watcher = (keys: string[], outputs: Tensors, decode: () => Tensor) => Tensor;

interface Decoding {
  encoded: EncodedTree;
  params: ParamsTree;
  shapes: ShapeTree;
  keys: string[];
  watch?: Watcher;
}

function mapValues<From, To>(
  object: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(object).map(([key, each]) => [key, change(each, key)]));
}

/** Made by `EncoderComposer`. It checks little: `asSimpleEncoder` and `asGatherEncoder` do. */
export class Encoder {
  /** @internal */
  constructor(
    readonly stage: AdaptiveEncodingStage,
    readonly children: Readonly<Record<string, Encoder>>,
  ) {}

  get stateUpdateAggregationModes(): StageTree<'state', Record<string, StateAggregationMode>> {
    return {
      state: this.stage.stateUpdateAggregationModes,
      children: mapValues(this.children, (child) => child.stateUpdateAggregationModes),
    };
  }

  /** The stages that are decoded after the sum: those that commute, as all their ancestors do. */
  get commutingStructure(): StageTree<'commute', boolean> {
    const flags = (node: Encoder, mayCommute: boolean): StageTree<'commute', boolean> => ({
      commute: mayCommute && node.stage.commutesWithSum,
      children: mapValues(node.children, (child) => flags(child, mayCommute && node.#passesSums)),
    });
    return flags(this, true);
  }

  get fullyCommutesWithSum(): boolean {
    const commutes = (child: Encoder) => this.#passesSums && child.fullyCommutesWithSum;
    return this.stage.commutesWithSum && Object.values(this.children).every(commutes);
  }

  /** @internal Whether the size of what these keys lead to in an encoding depends on the data. */
  variesAt([key, ...rest]: readonly unknown[]): boolean {
    if (this.stage.hasDataDependentShapes) return true;
    const isChild = typeof key === 'string' && Object.hasOwn(this.children, key);
    return isChild && this.children[key]!.variesAt(rest);
  }

  /** @internal */
  get isTraceable(): boolean {
    const children = Object.values(this.children);
    return !this.stage.hasDataDependentShapes && children.every((child) => child.isTraceable);
  }

  initialState(): StateTree {
    return {
      state: this.#tensors(this.stage.initialState(), 'initialState'),
      children: mapValues(this.children, (child) => child.initialState()),
    };
  }

  /** `updates` are aggregated over the senders. */
  updateState(state: StateTree, updates: UpdateTree): StateTree {
    return {
      state: this.#tensors(this.stage.updateState(state.state, updates.tensors), 'updateState'),
      children: mapValues(this.children, (child, key) =>
        child.updateState(state.children[key]!, updates.children[key]!),
      ),
    };
  }

  getParams(state: StateTree = this.initialState()): [encode: ParamsTree, decode: ParamsTree] {
    const own = this.stage.getParams(state.state);
    if (!Array.isArray(own) || own.length !== 2) {
      this.#refuse('getParams', '[encodeParams, decodeParams]');
    }
    const below = mapValues(this.children, (child, key) => child.getParams(state.children[key]));
    const side = (at: 0 | 1) => ({ params: own[at], children: mapValues(below, (two) => two[at]) });
    return [side(0), side(1)];
  }

  encode(x: Tensor, params: ParamsTree): [EncodedTree, updates: UpdateTree, shapes: ShapeTree] {
    return this.#encode(x, params, false);
  }

  decode(encoded: EncodedTree, params: ParamsTree, shapes: ShapeTree): Tensor;
  /** @internal */
  decode(encoded: EncodedTree, params: ParamsTree, shapes: ShapeTree, watch?: Watcher): Tensor;
  decode(encoded: EncodedTree, params: ParamsTree, shapes: ShapeTree, watch?: Watcher): Tensor {
    return this.#decode({ encoded, params, shapes, keys: [], watch });
  }

  /** Decodes the stages that do not commute. If the root is one of them, that gives one tensor. */
  decodeBeforeSum(encoded: EncodedTree, params: ParamsTree, shapes: ShapeTree): EncodedTree[string];
  /** @internal */
  decodeBeforeSum(...args: [EncodedTree, ParamsTree, ShapeTree, Watcher?]): EncodedTree[string];
  decodeBeforeSum(encoded: EncodedTree, params: ParamsTree, shapes: ShapeTree, watch?: Watcher) {
    return this.#decodeBeforeSum({ encoded, params, shapes, keys: [], watch });
  }

  /** Decodes the other stages, from the sum of `numSummands` results of `decodeBeforeSum`. */
  decodeAfterSum(
    sum: EncodedTree[string],
    params: ParamsTree,
    numSummands: Tensor | number,
    shapes: ShapeTree,
  ): Tensor {
    if (!this.stage.commutesWithSum) return sum as Tensor;
    const decoding = { encoded: sum as EncodedTree, params, shapes, keys: [] };
    const outputs = this.#withChildren(decoding, (child, { encoded, ...below }) =>
      this.#passesSums
        ? child.decodeAfterSum(encoded, below.params, numSummands, below.shapes)
        : encoded,
    );
    return this.#decodeOwn(outputs as Tensors, decoding, numSummands);
  }

  splitParamsByCommutingStructure(params: ParamsTree): [before: ParamsTree, after: ParamsTree] {
    return this.#split('params', params);
  }

  splitShapesByCommutingStructure(shapes: ShapeTree): [before: ShapeTree, after: ShapeTree] {
    return this.#split<'shape', ShapeTree['shape']>('shape', shapes);
  }

  // Below outputs of varying size, each sender has its own shapes, so nothing waits for the sum.
  get #passesSums(): boolean {
    return this.stage.commutesWithSum && !this.stage.hasDataDependentShapes;
  }

  #split<Key extends string, Value>(name: Key, tree: StageTree<Key, Value | null>) {
    type Tree = typeof tree;
    const side = (node: Tree, flags: StageTree<'commute', boolean>, isAfter: boolean): Tree =>
      ({
        [name]: flags.commute === isAfter ? node[name] : null,
        children: mapValues(node.children, (child, key) =>
          side(child, flags.children[key]!, isAfter),
        ),
      }) as Tree;
    const flags = this.commutingStructure;
    return [side(tree, flags, false), side(tree, flags, true)] as [Tree, Tree];
  }

  #refuse(method: string, expected: string): never {
    throw ValueError.at(`stage.${method}`, `the stage ${this.stage.name} must give ${expected}.`);
  }

  #tensors(given: unknown, method: string, keys: string[] = []): Tensors {
    const isMapping = typeof given === 'object' && given !== null && !Array.isArray(given);
    if (!isMapping || !Object.values(given).every((value) => value instanceof Tensor)) {
      this.#refuse(method, 'an object of tensors');
    }
    const missing = keys.find((key) => !Object.hasOwn(given, key));
    return missing === undefined ? (given as Tensors) : this.#refuse(method, `'${missing}'`);
  }

  #encode(x: Tensor, params: ParamsTree, varies: boolean): ReturnType<Encoder['encode']> {
    const { stage } = this;
    const pair = stage.encode(x, params.params!);
    if (!Array.isArray(pair)) this.#refuse('encode', '[encoded, updates]');
    const outputs = this.#tensors(pair[0], 'encode', Object.keys(this.children));
    const modes = Object.keys(stage.stateUpdateAggregationModes);
    const updates = this.#tensors(pair[1], 'encode', modes);
    if (Object.keys(updates).length > modes.length) {
      this.#refuse('stateUpdateAggregationModes', 'a mode for every update');
    }
    const childVaries = varies || Boolean(stage.hasDataDependentShapes);
    const below = mapValues(this.children, (child, key) =>
      child.#encode(outputs[key]!, params.children[key]!, childVaries),
    );
    const shapeOf = () => (varies ? tensor(Int32Array.from(x.shape)) : [...x.shape]);
    return [
      { ...outputs, ...mapValues(below, (each) => each[0]) },
      { tensors: updates, children: mapValues(below, (each) => each[1]) },
      {
        shape: stage.decodeNeedsInputShape ? shapeOf() : null,
        children: mapValues(below, (each) => each[2]),
      },
    ];
  }

  #withChildren(
    { encoded, params, shapes, keys, watch }: Decoding,
    decode: (child: Encoder, below: Decoding) => EncodedTree[string],
  ): EncodedTree {
    const decoded = mapValues(this.children, (child, key) =>
      decode(child, {
        encoded: encoded[key] as EncodedTree,
        params: params.children[key]!,
        shapes: shapes.children[key]!,
        keys: [...keys, key],
        watch,
      }),
    );
    return { ...encoded, ...decoded };
  }

  #decodeOwn(outputs: Tensors, decoding: Decoding, numSummands?: Tensor | number): Tensor {
    const { params, shapes, keys, watch } = decoding;
    const decode = () => {
      const shape =
        shapes.shape instanceof Tensor ? shapes.shape.toArray<number[]>() : shapes.shape;
      const decoded = this.stage.decode(outputs, params.params!, numSummands, shape);
      return decoded instanceof Tensor ? decoded : this.#refuse('decode', 'a tensor');
    };
    return watch ? watch(keys, outputs, decode) : decode();
  }

  #decode(decoding: Decoding): Tensor {
    const outputs = this.#withChildren(decoding, (child, below) => child.#decode(below));
    return this.#decodeOwn(outputs as Tensors, decoding);
  }

  #decodeBeforeSum(decoding: Decoding): EncodedTree[string] {
    if (!this.stage.commutesWithSum) return this.#decode(decoding);
    return this.#withChildren(decoding, (child, below) =>
      this.#passesSums ? child.#decodeBeforeSum(below) : child.#decode(below),
    );
  }
}
