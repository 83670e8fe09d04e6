// f.concrete(...): one trace of a jitted function, to look at and to call.
import { embind } from '../core/index.js';
import type { MapLeaves } from '../nest/types.js';
import { requireFit } from '../spec/check.js';
import { readSpec, Spec } from '../spec/spec.js';
import { Dim } from '../tensor/dim.js';
import { isTypedArray } from '../tensor/dtype.js';
import { Tensor } from '../tensor/tensor.js';
import { TraceCache, type FunctionBindings } from './cache.js';
import { callSite } from './call-site.js';
import { Dispatcher } from './dispatcher.js';
import { inline, type AnyFunction } from './jit.js';
import { Outline } from './outline.js';
import { recorder } from './recorder.js';
import { saveTrace } from './saved.js';
import { build } from './template.js';
import { checkArguments } from './trace.js';
import { Variable } from './variable.js';
import { Reply } from './wire.js';

export interface ConcreteMembers<Body extends AnyFunction> {
  /** The arguments that it takes, with a spec for each tensor. */
  readonly signature: MapLeaves<Parameters<Body>, Spec>;
  /** Its results, likewise. */
  readonly outputSpecs: MapLeaves<ReturnType<Body>, Spec>;
  /** The optimized graph, as text. */
  readonly graph: string;
  /** The kernels and the steps that call them, as text. */
  readonly kernels: string;
  /** A file for `loadFunction` and the native tools, with what it captured as it is now. */
  save(): Uint8Array<ArrayBuffer>;
}

/** One trace as a function, with the `ConcreteMembers`. It refuses arguments that do not fit. */
export type ConcreteFunction<Body extends AnyFunction> = Body & ConcreteMembers<Body>;

export function concrete(cache: TraceCache, given: unknown[], site: string): unknown {
  const { signature: declared } = cache.options;
  const examples = new Outline(
    given.length === 0 && declared ? declared.fill(declared.leaves) : given,
    'args',
  );
  checkArguments(examples, true);
  const core = embind<FunctionBindings>();
  // Asked again whenever the trace is needed, as it may have been evicted.
  const traceFor = (args: Outline) => {
    const record = cache.traceFor(args, () => site, false);
    cache.settle();
    return record;
  };
  const record = traceFor(examples);

  const reply = new Reply(core.specsOfTrace(cache.id, record.number));
  const isSpecified = (leaf: unknown) =>
    leaf instanceof Tensor || leaf instanceof Spec || isTypedArray(leaf);
  const specs = examples.leaves.map((leaf) => {
    if (isSpecified(leaf) || leaf instanceof Variable) return readSpec(reply);
    if (leaf instanceof Dim) readSpec(reply);
    return leaf;
  });
  const outputs = Array.from({ length: reply.number() }, () => readSpec(reply));
  const outputSpecs = build(record.template, outputs as unknown as Tensor[], {
    variables: examples.leaves.filter((leaf) => leaf instanceof Variable),
    resultSizes: reply.list(),
  });
  const accepted = new Outline(examples.fill(specs), 'args');
  // The same question without the example tensors, which may be large, or be disposed by then.
  examples.leaves.forEach((leaf, index) => {
    if (isSpecified(leaf)) examples.leaves[index] = Spec.of(leaf as Tensor);
  });

  const remedy = `This concrete function of ${cache.name} takes only arguments that fit its signature.`;
  const dispatcher = new Dispatcher(
    cache,
    () => callSite(callable),
    (args) => requireFit(accepted, args, remedy),
  );
  const callable = (...args: unknown[]): unknown =>
    recorder === null ? dispatcher.call(args) : inline(cache, args, accepted);
  const text = (asKernels: boolean) => {
    const { number } = traceFor(examples);
    return core.printTrace(cache.id, number, asKernels);
  };
  return Object.defineProperties(callable, {
    name: { value: cache.name },
    signature: { value: examples.fill(specs), enumerable: true },
    outputSpecs: { value: outputSpecs, enumerable: true },
    graph: { get: () => text(false) },
    kernels: { get: () => text(true) },
    save: { value: () => saveTrace(traceFor(examples), cache, examples) },
  });
}

/** Traces `body` on specs and never runs the trace. Gives the specs of its results. */
export function dryRun(name: string, body: TraceCache['body'], specs: unknown[] = []): unknown {
  const cache = TraceCache.internal(name, body, { dynamic: 'never', compile: false });
  try {
    return (concrete(cache, specs, '') as { outputSpecs: unknown }).outputSpecs;
  } finally {
    cache.clear();
  }
}
