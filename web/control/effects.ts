// Host code that a compiled program calls while it runs: prints, and reads of iterators.
//
// Each effect takes the token that the one before it gave, and a trace's last token is one of its
// outputs. So effects keep their order, and none is pruned.
import { embind } from '../core/index.js';
import type { Binding } from '../function/binding.js';
import { recorder } from '../function/recorder.js';
import { scalar } from '../tensor/create.js';
import { dtypes, isComplex, type DType } from '../tensor/dtype.js';
import { beginCall, Block, suspendCall } from '../tensor/heap.js';
import { borrowBytes } from '../tensor/read.js';
import { allocateTensor, share, Tensor } from '../tensor/tensor.js';
import { typeOf, type TensorType } from '../tensor/type.js';
import { viewsTo } from '../tensor/views.js';
import { exchange } from './regions.js';
import type { Stream } from './stream.js';

export interface Effect {
  /** Of the operands, and then of the results. */
  readonly dtypes: readonly DType[];
  readonly operandCount: number;
  /**
   * Gives each result, of its type, or as a number if it is a bool or int32 scalar. Missing ones
   * are zeros. The tensors on both sides are disposed afterwards.
   */
  serve(operands: Tensor[], results: TensorType[]): readonly (Tensor | number)[] | void;
}

/** A call whose program is running. */
export interface RunningCall {
  /** Its arguments that are datasets or iterators. */
  readonly streams: readonly Stream[] | null;
  /** By stand-in, the iterators that its trace makes. They are closed when it ends. */
  readonly opened: Map<Stream, Stream & { close(): void }>;
}

export let running: RunningCall | null = null;

/** The dtype of an effect's result, and its sizes as words of the open trace. */
export type ResultType = readonly [dtype: DType, words: readonly number[]];

export function stageEffect(
  operands: readonly Tensor[],
  results: readonly ResultType[],
  serve: Effect['serve'],
): Tensor[] {
  const recording = recorder!;
  const cell = recording.visit(
    (recording.token ??= { value: share(scalar(0, 'int32')), target: null }),
  );
  const callback = recording.effects.length;
  recording.effects.push({
    dtypes: [...operands.map(({ dtype }) => dtype), ...results.map(([dtype]) => dtype)],
    operandCount: operands.length,
    serve,
  });
  const types = results.flatMap(([dtype, words]) => [
    dtypes.indexOf(dtype),
    words.length,
    ...words,
  ]);
  const [token, ...given] = exchange(
    [[cell.value, ...operands]],
    (core) => core.addHostCall(callback),
    types,
  );
  cell.value = share(token!);
  return given;
}

/**
 * The types of an effect's operands and results. `next` reads the parameters of its Host step, in
 * which a token comes before each group, and a complex tensor is pairs of reals.
 */
export function typesOfEffect(effect: Effect, next: () => number): TensorType[] {
  const readShape = () => {
    const shape = [];
    for (let left = next(); left > 0; left--) shape.push(next());
    return shape;
  };
  readShape();
  return effect.dtypes.map((dtype, index) => {
    if (index === effect.operandCount) readShape();
    const shape = readShape();
    if (isComplex(dtype)) shape.pop();
    return typeOf(dtype, shape);
  });
}

function serveStep(effect: Effect, table: number, shapes: number): void {
  const wordAt = (address: number) => viewsTo(address + 4).int32[address >>> 2]! >>> 0;
  const types = typesOfEffect(effect, () => wordAt((shapes += 8) - 8));
  const resultTypes = types.splice(effect.operandCount);
  const operands = types.map((type, index) => {
    beginCall();
    const copy = allocateTensor(type);
    const start = wordAt(table + 4 * (1 + index));
    borrowBytes(copy, '').set(
      viewsTo(start + type.bytes).bytes.subarray(start, start + type.bytes),
    );
    return copy;
  });
  const results = effect.serve(operands, resultTypes) ?? [];
  for (const operand of operands) operand.dispose();
  resultTypes.forEach(({ bytes }, index) => {
    const result = results[index] ?? 0;
    const start = wordAt(table + 4 * (2 + operands.length + index));
    const views = viewsTo(start + bytes);
    if (typeof result !== 'number') {
      views.bytes.set(borrowBytes(result, 'An element in a compiled function'), start);
      result.dispose();
    } else if (bytes === 4) {
      views.int32[start >>> 2] = result;
    } else {
      views.bytes.fill(result, start, start + bytes);
    }
  });
}

/** Carries an exception of the user's through the core, which must not take it for its own. */
class Escape {
  constructor(readonly thrown: unknown) {}
}

/** `Binding.run`, for a trace that has effects. */
export function runWithEffects(
  binding: Binding,
  tensors: Tensor[],
  streams: RunningCall['streams'],
): Tensor[] {
  const glue = embind<{ serveHostStep?(callback: number, table: number, shapes: number): void }>();
  const [outer, serveOuter, inputCount] = [running, glue.serveHostStep, tensors.length];
  const call: RunningCall = (running = { streams, opened: new Map() });
  let resume: (() => void) | undefined;
  glue.serveHostStep = (callback, table, shapes) => {
    resume ??= suspendCall(tensors.map(({ storage }) => storage as Block));
    try {
      serveStep(binding.record.effects![callback]!, table >>> 0, shapes >>> 0);
    } catch (thrown) {
      throw new Escape(thrown);
    }
  };
  try {
    return binding.run(tensors);
  } catch (thrown) {
    for (const output of tensors.slice(inputCount)) output.dispose();
    throw thrown instanceof Escape ? thrown.thrown : thrown;
  } finally {
    [running, glue.serveHostStep] = [outer, serveOuter];
    resume?.();
    for (const iterator of call.opened.values()) iterator.close();
  }
}
