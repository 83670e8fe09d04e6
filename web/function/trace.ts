// Runs a function once on stand-ins for its arguments, and has the core compile what it did. The
// host drives, so the function's own exceptions never cross C++ frames and leave no entry behind.
import type { Effect } from '../control/effects.js';
import { Stream } from '../control/stream.js';
import { settled } from '../control/values.js';
import { raw } from '../core/index.js';
import { takeUpcoming, type Lookahead } from '../data/lookahead.js';
import { TraceError, ValueError } from '../errors.js';
import type { LeafTest } from '../nest/limits.js';
import { spellLeaf } from '../nest/spelling.js';
import { Spec } from '../spec/spec.js';
import { Dim } from '../tensor/dim.js';
import { dtypeOfArray, isTypedArray, type DType } from '../tensor/dtype.js';
import { hasElements, inPlaceOfArray, Tensor } from '../tensor/tensor.js';
import { Weakness } from '../tensor/type.js';
import { Opaque } from './opaque.js';
import { Outline, unpromised, unregistered } from './outline.js';
import { Recorder, type RecordingExports } from './recorder.js';
import { templateOf, type LeafTemplate, type Template } from './template.js';
import { Variable } from './variable.js';
import { WholeNumber } from './walk.js';
import { Reply, Request } from './wire.js';

/** What the host keeps of a cached trace. */
export interface TraceRecord {
  readonly number: number;
  readonly form: number;
  /** The inputs that follow the arguments. */
  readonly captures: (Tensor | Variable)[];
  readonly template: Template;
  /** The graph's last outputs go to these: captured Variables, the nth one passed, or nowhere. */
  readonly writes: readonly (Variable | number | null)[];
  /** What its Host steps call, by number; null if it has none. */
  readonly effects: readonly Effect[] | null;
  readonly sizeCount: number;
}

export interface Traceable {
  readonly id: number;
  readonly name: string;
  readonly body: (...args: unknown[]) => unknown;
  /** Every Variable that one of its traces has reached by closure. */
  readonly captured: WeakSet<Variable>;
  lookahead?: Lookahead | null;
}

const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;

/** Throws for the first leaf that cannot be an argument. */
export function checkArguments(args: Outline, takesSpecs: boolean): void {
  args.leaves.forEach((leaf, index) => {
    if (leaf instanceof Tensor || leaf instanceof Variable) {
      const tensor = leaf instanceof Tensor ? leaf : leaf.current;
      if (!hasElements(tensor)) throw tensor.storage.refusal!(args.pathOf(index));
    } else if (leaf instanceof Dim) {
      if (leaf.owner) throw (leaf.owner as Recorder).refusal(args.pathOf(index));
      if (leaf.word >= 0) return;
      throw ValueError.at(args.pathOf(index), `a Dim cannot be ${leaf.word}. Pass a plain number.`);
    } else if (leaf instanceof Spec) {
      if (takesSpecs) return;
      throw ValueError.at(
        args.pathOf(index),
        'got a spec. Pass a tensor, or call f.concrete(spec).',
      );
    } else if (isObject(leaf) && !isTypedArray(leaf)) {
      if (leaf instanceof Opaque || leaf instanceof Stream) return;
      throw unregistered(leaf, args.pathOf(index));
    }
  });
}

/** Writes the Signature of a call. It tells apart exactly the calls whose tokens differ. */
export function writeCall(request: Request, args: Outline, captured: WeakSet<Variable>): Request {
  const firstLeaves = new Map<Variable, number>();
  return args.write(request, (variable, leaf) => {
    if (captured.has(variable)) return `(${spellLeaf(variable)}, which is also captured)`;
    if (firstLeaves.has(variable))
      return `(the same as ${args.pathOf(firstLeaves.get(variable)!)})`;
    firstLeaves.set(variable, leaf);
    return '';
  });
}

/** `sizes` is the reply of `beginTrace`. */
function standInsFor(args: Outline, recording: Recorder, sizes: Reply, owner: Traceable) {
  const standIns = new Map<Variable, Variable>();
  let [node, variableCount, streamCount] = [0, 0, 0];
  const input = (dtype: DType, rank: number) =>
    new Tensor(recording.typeOf(dtype, sizes.list(rank)), recording, node++);

  return args.leaves.map((leaf) => {
    if (leaf instanceof Tensor) {
      if (leaf.type.weakness !== Weakness.None) return new Tensor(leaf.type, recording, node++);
      return input(leaf.dtype, leaf.rank);
    }
    if (leaf instanceof Spec) return input(leaf.dtype, leaf.shape!.length);
    if (isTypedArray(leaf)) return inPlaceOfArray(input(dtypeOfArray(leaf), 1));
    if (leaf instanceof Dim) {
      return new (leaf instanceof WholeNumber ? WholeNumber : Dim)(sizes.number(), recording);
    }
    if (leaf instanceof Stream) return leaf.standIn(streamCount++);
    if (!(leaf instanceof Variable)) return leaf instanceof Opaque ? leaf.value : leaf;
    // With a stand-in, the trace serves other Variables too, and a capture of this one shows.
    const [value, position] = [input(leaf.dtype, leaf.shape.length), variableCount++];
    if (!standIns.has(leaf)) {
      const standIn = recording.addVariable(value, position);
      recording.passed.set(leaf, recording.cells.get(standIn)!);
      standIns.set(leaf, owner.captured.has(leaf) ? leaf : standIn);
    }
    return standIns.get(leaf);
  });
}

/** Calls a function that is being traced, which must leave its arguments' containers alone. */
function callUnchanged({ name, body }: Traceable, args: unknown[], isOpaque: LeafTest): unknown {
  const changedPlace = Outline.watch(args, 'args', isOpaque);
  const result = unpromised(body(...args));
  const path = changedPlace();
  if (path === undefined) return result;
  throw TraceError.at(
    path,
    `${name} changed this part of its arguments, which later calls would not repeat. ` +
      'Return a changed copy, or keep the state in a tj.variable.',
  );
}

/** The start of the request of `finishTrace`, and how to make a call's results of its outputs. */
export function describeResults(results: Outline, recording: Recorder, isOpaque?: LeafTest) {
  const outputs: Tensor[] = [];
  const sizes: number[] = [];
  const leaves = results.leaves.map((leaf, index): LeafTemplate => {
    if (leaf instanceof Tensor) {
      if (leaf.storage !== recording && !hasElements(leaf)) {
        throw leaf.storage.refusal!(results.pathOf(index));
      }
      return outputs.push(settled(leaf)) - 1;
    }
    if (leaf instanceof Dim) {
      const position = sizes.push(recording.wordOf(leaf, 'result')) - 1;
      return ({ resultSizes }) => new Dim(resultSizes[position]!, null);
    }
    if (isTypedArray(leaf)) {
      // Buffer's own `slice` makes no copy.
      const copyOf = (array: unknown) => Uint8Array.prototype.slice.call(array);
      const kept = copyOf(leaf);
      return () => copyOf(kept);
    }
    if (leaf instanceof Variable && leaf.current.storage === recording) {
      const { target } = recording.cellOf(leaf);
      if (typeof target === 'number') return ({ variables }) => variables![target];
      throw TraceError.at(
        results.pathOf(index),
        'a Variable made in a trace cannot leave it. Return its value, or make it outside.',
      );
    }
    if (leaf instanceof Stream) {
      throw TraceError.at(
        results.pathOf(index),
        'a dataset or an iterator cannot leave a trace. Keep it outside, and pass it in.',
      );
    }
    const isStatic = [Variable, Spec, Opaque].some((Class) => leaf instanceof Class);
    if (isObject(leaf) && !isStatic && !isOpaque?.(leaf)) {
      throw unregistered(leaf, results.pathOf(index));
    }
    return constant(leaf);
  });
  const writes: (Variable | number | null)[] = [];
  for (const { value, target } of recording.writes.length > 0 ? new Set(recording.writes) : []) {
    if (target === null) continue;
    outputs.push(value);
    writes.push(target);
  }
  if (recording.token) {
    outputs.push(recording.token.value);
    writes.push(null);
  }
  const request = recording.writeValues(new Request(), outputs, 'result').list(sizes);
  const template = templateOf(results.skeleton, leaves);
  const effects = recording.token && recording.effects;
  return { request, template, writes, effects, sizeCount: sizes.length };
}

// Out here, so that the closure holds nothing else.
const constant = (value: unknown) => () => value;

/** `servesCall` is false when specs stand in for arguments. */
export function trace(
  owner: Traceable,
  args: Outline,
  site: string,
  servesCall: boolean,
): TraceRecord {
  // A function that makes Variables runs twice. If it kept one for its next call, which a trace
  // cannot do, the second run meets that Variable and fails.
  return (
    attempt(owner, args, site, servesCall, true) ?? attempt(owner, args, site, servesCall, false)!
  );
}

function attempt(
  owner: Traceable,
  args: Outline,
  site: string,
  servesCall: boolean,
  stopsAtNewVariables: boolean,
): TraceRecord | null {
  const core = raw<RecordingExports>();
  writeCall(new Request().text(site), args, owner.captured).send();
  const inputSizes = new Reply(core.beginTrace(owner.id));
  const recording = Recorder.open(owner.name);
  try {
    const standIns = args.fill(standInsFor(args, recording, inputSizes, owner)) as unknown[];
    const opaque = new Set(args.leaves.map((leaf) => leaf instanceof Opaque && leaf.value));
    const isOpaque = (value: unknown) => opaque.has(value);
    recording.upcoming = takeUpcoming(owner, args, standIns);
    const results = new Outline(callUnchanged(owner, standIns, isOpaque), 'result', isOpaque);
    const { request, ...ending } = describeResults(results, recording, isOpaque);
    const cells = [...recording.cells.values()];
    if (stopsAtNewVariables && cells.some(({ target }) => target === null)) return null;

    let reachesArgument = false;
    for (const variable of recording.cells.keys()) {
      if (variable.current.storage === recording) continue;
      reachesArgument ||= recording.passed.has(variable);
      owner.captured.add(variable);
    }

    results.write(request);
    if (reachesArgument) writeCall(request, args, owner.captured);
    request.send();
    const [number, form] = new Reply(core.finishTrace(servesCall)).list(2) as [number, number];
    return { number, form, captures: recording.captures.splice(0), ...ending };
  } finally {
    releaseCaptures(recording.captures);
    recording.close();
  }
}

export function releaseCaptures(captures: (Tensor | Variable)[]): void {
  for (const capture of captures.splice(0)) if (capture instanceof Tensor) capture.dispose();
}
