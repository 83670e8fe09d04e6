// Takes a call to its code. It decides nothing itself: it only remembers what the core answered for
// exactly the same tokens and sizes.
import { runWithEffects } from '../control/effects.js';
import { InternalError } from '../errors.js';
import { Dim } from '../tensor/dim.js';
import { isTypedArray } from '../tensor/dtype.js';
import { handOver, Tensor } from '../tensor/tensor.js';
import { mix, sameSizes, type TensorType } from '../tensor/type.js';
import { Binding } from './binding.js';
import type { TraceCache } from './cache.js';
import { Outline } from './outline.js';
import { build, type CallFacts } from './template.js';
import { checkArguments, type TraceRecord } from './trace.js';
import { Variable } from './variable.js';
import { hashOfTokens, sameTokens, Walk } from './walk.js';
import { Request } from './wire.js';

const mostBindingsPerForm = 1024;

interface Answer {
  readonly types: readonly TensorType[];
  readonly sizes: readonly number[] | null;
  readonly binding: Binding;
}

function answers(answer: Answer, { inputs, sizes }: Walk): boolean {
  const { types } = answer;
  for (let index = 0; index < inputs.length; index++) {
    if (types[index] !== inputs[index]!.type) return false;
  }
  return (sizes === null || sameSizes(sizes, answer.sizes!)) && answer.binding.isLive();
}

function hashOfSizes({ inputs, sizes }: Walk): number {
  let hash = 0;
  for (const { type } of inputs) hash = mix(hash + 1, type.id);
  if (sizes !== null) for (const size of sizes) hash = mix(hash + 1, size);
  return hash;
}

/** The calls that share their tokens. */
class Form {
  latest: Answer | null = null;
  readonly bySizes = new Map<number, Answer>();
  /** For each leaf that has sizes, whether it is a Dim. */
  readonly #isLone: boolean[];

  constructor(
    readonly id: number,
    readonly tokens: unknown[],
    { leaves }: Outline,
  ) {
    const hasSizes = (leaf: unknown) =>
      [Tensor, Variable, Dim].some((Class) => leaf instanceof Class) || isTypedArray(leaf);
    this.#isLone = leaves.filter(hasSizes).map((leaf) => leaf instanceof Dim);
  }

  /** Asks the core. */
  bind(cache: TraceCache, walk: Walk): Answer | null {
    const { inputs, sizes } = walk;
    const request = new Request();
    let [input, lone] = [0, 0];
    for (const isLone of this.#isLone) {
      if (isLone) request.add(sizes![lone++]!);
      else for (const size of inputs[input++]!.type.shape) request.add(size);
    }
    const binding = Binding.of(cache, this.id, request);
    if (binding === null) return null;
    if (this.bySizes.size >= mostBindingsPerForm) this.bySizes.clear();
    const answer = { types: inputs.map(({ type }) => type), sizes, binding };
    this.bySizes.set(hashOfSizes(walk), answer);
    return answer;
  }
}

export class Dispatcher {
  #latest: Form | null = null;
  readonly #forms = new Map<number, Form>();
  readonly #cache: TraceCache;
  readonly #site: () => string;
  readonly #check: ((args: Outline) => void) | undefined;

  /** `site` names the running call's line. `check` may refuse a call that was not seen before. */
  constructor(cache: TraceCache, site = () => '', check?: (args: Outline) => void) {
    this.#cache = cache;
    this.#site = site;
    this.#check = check;
  }

  /** What served the last call. */
  get latestBinding(): Binding {
    return this.#latest!.latest!.binding;
  }

  call(args: unknown[]): unknown {
    const form = this.#latest;
    const { captured, options } = this.#cache;
    const walk = new Walk(args, form === null ? null : form.tokens, captured, !options.isInternal);
    const answer = walk.isExpected && walk.isSound ? form!.latest : null;
    return run(
      answer !== null && answers(answer, walk) ? answer.binding : this.#find(args, walk),
      walk,
    );
  }

  #find(args: unknown[], walk: Walk): Binding {
    let form = walk.isExpected ? this.#latest : this.#forms.get(hashOfTokens(walk.tokens));
    if (form && walk.isSound && (walk.isExpected || sameTokens(form.tokens, walk.tokens))) {
      let answer = form.bySizes.get(hashOfSizes(walk)) ?? null;
      if (answer === null || !answers(answer, walk)) {
        this.#check?.(new Outline(args, 'args'));
        answer = form.bind(this.#cache, walk);
      }
      if (answer !== null) return this.#remember(form, answer);
    }

    const outline = new Outline(args, 'args');
    checkArguments(outline, false);
    this.#check?.(outline);
    const record = this.#cache.traceFor(outline, this.#site, true);
    // The trace may have found that the function also captures one of its arguments.
    const { tokens } = walk.variables ? new Walk(args, null, this.#cache.captured) : walk;
    const hash = hashOfTokens(tokens);
    form = this.#forms.get(hash);
    if (form?.id !== record.form || !sameTokens(form.tokens, tokens)) {
      this.#forms.set(hash, (form = new Form(record.form, tokens, outline)));
    }
    let answer;
    try {
      answer = form.bind(this.#cache, walk);
    } finally {
      this.#cache.settle();
      this.forgetEvicted();
    }
    if (answer?.binding.isLive()) return this.#remember(form, answer);
    throw new InternalError(`${this.#cache.name}: a new trace does not serve its own call.`);
  }

  #remember(form: Form, answer: Answer): Binding {
    this.#latest = form;
    form.latest = answer;
    return answer.binding;
  }

  /** Lets go of the static values that no cached trace depends on. */
  forgetEvicted(): void {
    const cached = new Set<number>();
    for (const record of this.#cache.records.values()) cached.add(record.form);
    for (const [hash, form] of this.#forms) if (!cached.has(form.id)) this.#forms.delete(hash);
    if (this.#latest && !cached.has(this.#latest.id)) this.#latest = null;
  }
}

const noFacts: CallFacts = { variables: null, resultSizes: [] };

/** Runs a trace on a call's inputs and its own captures, and gives what its function would. */
export function run(
  binding: Binding,
  walk: Pick<Walk, 'inputs' | 'variables' | 'streams' | 'temporaries'>,
  record: Omit<TraceRecord, 'number' | 'form' | 'sizeCount'> = binding.record,
): unknown {
  const { captures, template, writes, effects } = record;
  const { inputs, variables, temporaries } = walk;
  for (let index = 0; index < captures.length; index++) {
    const capture = captures[index]!;
    inputs.push(capture instanceof Tensor ? capture : capture.current);
  }
  const results =
    effects === null ? binding.run(inputs) : runWithEffects(binding, inputs, walk.streams);
  if (temporaries !== null) for (const temporary of temporaries) temporary.dispose();
  const returned = results.length - writes.length;
  for (let index = 0; index < returned; index++) handOver(results[index]!);
  for (let index = 0; index < writes.length; index++) {
    const [target, value] = [writes[index], results[returned + index]!];
    if (target === null) value.dispose();
    else (typeof target === 'number' ? variables![target]! : target!).replace(value);
  }
  if (typeof template === 'number') return results[template];
  const { resultSizes } = binding;
  const hasFacts = variables !== null || resultSizes.length > 0;
  return build(template, results, hasFacts ? { variables, resultSizes } : noFacts);
}
