// The host's half of a function's trace cache, which is in src/function.
//
// Nothing global points at it, so it is collected with its function, captured tensors and all. The
// core forgets functions that go unused, and one that is then called again registers anew.
import { embind, raw } from '../core/index.js';
import type { Lookahead } from '../data/lookahead.js';
import { spellSite } from './call-site.js';
import type { Outline } from './outline.js';
import { releaseCaptures, trace, writeCall, type Traceable, type TraceRecord } from './trace.js';
import type { Variable } from './variable.js';
import { Reply, Request } from './wire.js';

/** src/bindings/functions.cpp */
interface FunctionExports {
  createFunction(): number;
  isRemembered(id: number): 0 | 1;
  lookUp(id: number): number;
  surveyFunction(id: number): number;
  takeWarnings(): number;
}

export interface FunctionBindings {
  explainFunction(id: number): string;
  clearFunction(id: number): void;
  specsOfTrace(id: number, trace: number): number;
  printTrace(id: number, trace: number, asKernels: boolean): string;
}

/** In the order of Dynamic in src/function/function.h. */
export const dynamicModes = ['auto', 'batch', 'never'] as const;

export interface CacheOptions {
  readonly name: string;
  /** Where the function was jitted. */
  readonly site: { stack?: string };
  readonly dynamic: (typeof dynamicModes)[number];
  readonly compile: boolean;
  readonly maxTraces: number;
  readonly signature: Outline | null;
  /** Whether it gives no reasons or warnings, and reports leave it out. */
  readonly isInternal: boolean;
  /** Whether it is traced on every call, and compiled for each different graph. */
  readonly isKeyedByGraph?: boolean;
}

export interface Stats {
  calls: number;
  /** The calls that needed no new trace. */
  hits: number;
  traces: number;
  /** The traces for which code was generated. */
  compiles: number;
  evictions: number;
  /** The traces that are cached now. */
  size: number;
}

export class TraceCache implements Traceable {
  /** In the core; 0 until it is needed. */
  id = 0;
  readonly name: string;
  readonly captured = new WeakSet<Variable>();
  /** By number. It may still list traces that other functions have pushed out. */
  readonly records = new Map<number, TraceRecord>();
  /** Undefined if calls cannot pass further sizes. */
  lookahead?: Lookahead | null;
  // These outlast the core's own counts.
  calls = 0;
  #misses = 0;
  #traces = 0;
  #compiles = 0;
  #evictions = 0;

  constructor(
    readonly body: Traceable['body'],
    readonly options: CacheOptions,
  ) {
    this.name = options.name;
  }

  /** A cache of the library's own. */
  static internal(name: string, body: Traceable['body'], options?: Partial<CacheOptions>) {
    return new TraceCache(body, {
      name,
      site: {},
      dynamic: 'auto',
      compile: true,
      maxTraces: 256,
      signature: null,
      isInternal: true,
      ...options,
    });
  }

  /** Makes sure that the core knows the function. */
  register(): number {
    const core = raw<FunctionExports>();
    if (this.id !== 0 && core.isRemembered(this.id)) return this.id;
    this.#evictions += this.records.size;
    this.#keepOnly([]);
    const { name, site, dynamic, compile, maxTraces, isInternal, signature } = this.options;
    const request = new Request().text(name).text(spellSite(site));
    const settings = [dynamicModes.indexOf(dynamic), +compile, maxTraces, +isInternal];
    settings.push(Number(this.options.isKeyedByGraph ?? false));
    const hits = Math.max(0, this.calls - this.#misses);
    const counts = [this.calls, hits, this.#traces, this.#compiles, this.#evictions];
    for (const word of [...settings, ...counts]) request.add(word);
    signature?.write(request);
    request.send();
    return (this.id = core.createFunction());
  }

  #keepOnly(numbers: readonly number[]): void {
    if (numbers.length === this.records.size) return;
    const cached = new Set(numbers);
    for (const [number, record] of this.records) {
      if (cached.has(number)) continue;
      releaseCaptures(record.captures);
      this.records.delete(number);
    }
  }

  /** The cached trace that serves these arguments or specs, or else a new one. */
  traceFor(args: Outline, site: () => string, servesCall: boolean): TraceRecord {
    const core = raw<FunctionExports>();
    const id = this.register();
    writeCall(new Request(), args, this.captured).send();
    const known = this.records.get(core.lookUp(id));
    if (known) return known;
    const record = trace(this, args, site(), servesCall);
    this.records.set(record.number, record);
    if (servesCall) this.#misses++;
    return record;
  }

  /** Lets go of evicted traces, and shows any warning. Call this after `traceFor`. */
  settle(): void {
    this.stats();
    const warnings = new Reply(raw<FunctionExports>().takeWarnings()).text();
    if (warnings === '') return;
    for (const warning of warnings.split(/\n(?=treejit: |$)/)) if (warning) console.warn(warning);
  }

  stats(): Stats {
    const reply = new Reply(raw<FunctionExports>().surveyFunction(this.register()));
    const [calls, hits] = [reply.number(), reply.number()];
    const traces = (this.#traces = reply.number());
    const compiles = (this.#compiles = reply.number());
    const evictions = (this.#evictions = reply.number());
    this.#keepOnly(reply.list());
    return { calls, hits, traces, compiles, evictions, size: this.records.size };
  }

  explain(): string {
    return embind<FunctionBindings>().explainFunction(this.register());
  }

  clear(): void {
    embind<FunctionBindings>().clearFunction(this.register());
    this.lookahead &&= null;
    this.#keepOnly([]);
  }
}
