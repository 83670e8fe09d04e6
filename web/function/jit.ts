// tj.jit: its options, and the function that it gives.
import { requireFunction } from '../checks.js';
import { withLookahead } from '../data/lookahead.js';
import { ValueError } from '../errors.js';
import { spellGiven } from '../nest/spelling.js';
import { requireFit } from '../spec/check.js';
import type { Spec } from '../spec/spec.js';
import { fromTypedArray } from '../tensor/create.js';
import { Dim } from '../tensor/dim.js';
import { isTypedArray, type TypedArray } from '../tensor/dtype.js';
import { handOver, inPlaceOfArray, Tensor } from '../tensor/tensor.js';
import { dynamicModes, TraceCache, type CacheOptions, type Stats } from './cache.js';
import { callSite, captureSite } from './call-site.js';
import { concrete, type ConcreteFunction } from './concrete.js';
import { Dispatcher } from './dispatcher.js';
import { named } from './named.js';
import { Opaque } from './opaque.js';
import { Outline } from './outline.js';
import { recorder } from './recorder.js';

export interface JitOptions {
  /**
   * Which sizes are symbolic. `'auto'`, the default: those that have changed. `'batch'`: also axis
   * 0 of every tensor, from the start. `'never'`: none.
   */
  dynamic?: 'auto' | 'batch' | 'never';
  /** One structure of specs for each argument. Other calls are refused. */
  signature?: readonly unknown[];
  /** With false, traces run on the interpreter. */
  compile?: boolean;
  /** The most traces to keep; 64 by default. */
  maxTraces?: number;
  /** For reports; the function's own by default. */
  name?: string;
}

export type AnyFunction = (...args: never[]) => unknown;

/** `Tree` with `Other` allowed wherever it has a tensor. */
export type OrInPlaceOfTensors<Tree, Other> = Tree extends Tensor
  ? Tree | Other
  : Tree extends AnyFunction | ReadonlyMap<unknown, unknown> | { [Symbol.toStringTag]: string }
    ? Tree
    : Tree extends object
      ? { [Key in keyof Tree]: OrInPlaceOfTensors<Tree[Key], Other> }
      : Tree;

type ArgumentsOr<Body extends AnyFunction, Other> = Extract<
  OrInPlaceOfTensors<Parameters<Body>, Other>,
  unknown[]
>;

export interface JitMethods<Body extends AnyFunction> {
  stats(): Stats;
  /** Says why each trace was made. */
  explain(): string;
  /** Drops every trace, as is needed after a change to what the function reads by closure. */
  clear(): void;
  /** One trace, for these specs or examples, or else for the `signature` option. */
  concrete(...specsOrValues: ArgumentsOr<Body, Spec | TypedArray> | []): ConcreteFunction<Body>;
}

type Lenient<Body extends AnyFunction> = (
  ...args: ArgumentsOr<Body, TypedArray>
) => ReturnType<Body>;

// Calls try the first signature first, and `Parameters` reads the last, which is dropped unless it
// differs from the first.
/** The function's own type, which also takes typed arrays for tensors, and the `JitMethods`. */
export type Jitted<Body extends AnyFunction> = Body &
  Lenient<Body> &
  (<_Distinct>(...args: Parameters<Body>) => ReturnType<Body>) &
  JitMethods<Body>;

const optionChecks: Record<keyof JitOptions, [(value: unknown) => boolean, string]> = {
  dynamic: [(value) => dynamicModes.includes(value as 'auto'), "'auto', 'batch' or 'never'"],
  signature: [Array.isArray, 'a list with one structure of specs for each argument'],
  compile: [(value) => typeof value === 'boolean', 'true or false'],
  maxTraces: [
    (value) => value === Infinity || (Number.isInteger(value) && (value as number) > 0),
    'a whole number above 0',
  ],
  name: [(value) => typeof value === 'string', 'a string'],
};

function checkOptions(options: JitOptions): void {
  const names = Object.keys(optionChecks).join(', ');
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new ValueError(`jit: the second argument is an object with any of: ${names}.`);
  }
  for (const [name, value] of Object.entries(options)) {
    const path = `options.${name}`;
    if (!Object.hasOwn(optionChecks, name)) {
      throw ValueError.at(path, `jit has no such option. It has: ${names}.`);
    }
    const [isValid, expected] = optionChecks[name as keyof JitOptions];
    if (value !== undefined && !isValid(value)) {
      throw ValueError.at(path, `expected ${expected}, but got ${spellGiven(value)}.`);
    }
  }
}

function outlineOfSignature(signature: readonly unknown[]): Outline {
  const outline = new Outline(signature, 'options.signature');
  const misplaced = outline.leaves.findIndex(
    (leaf) => leaf instanceof Tensor || leaf instanceof Dim || isTypedArray(leaf),
  );
  if (misplaced < 0) return outline;
  throw ValueError.at(
    outline.pathOf(misplaced),
    'expected a spec, but got a value. Use tj.specOf(value).',
  );
}

/** Within a trace, a jitted function is just called, on what it would have been given. */
export function inline(cache: TraceCache, args: unknown[], signature = cache.options.signature) {
  const outline = new Outline(args, 'args');
  if (signature)
    requireFit(signature, outline, `${cache.name} takes only arguments that fit its signature.`);
  const leaves = outline.leaves.map((leaf) => {
    if (isTypedArray(leaf)) return inPlaceOfArray(handOver(fromTypedArray(leaf)));
    return leaf instanceof Opaque ? leaf.value : leaf;
  });
  const isSame = leaves.every((leaf, index) => Object.is(leaf, outline.leaves[index]));
  const { body } = cache;
  return body(...(isSame ? args : (outline.fill(leaves) as unknown[])));
}

/**
 * A function that gives what `body` gives, from compiled code. `body` runs only to be traced: once
 * for each structure, set of static values, dtypes and ranks, and for sizes as `dynamic` says.
 */
export function jit<Body extends AnyFunction>(body: Body, options: JitOptions = {}): Jitted<Body> {
  return jitAt(captureSite(jit), body, options);
}

/** `site` is the user's line that asked for it. */
export function jitAt<Body extends AnyFunction>(
  site: CacheOptions['site'],
  body: Body,
  options: JitOptions,
): Jitted<Body> {
  requireFunction(body, 'jit');
  checkOptions(options);
  const settings: CacheOptions = {
    name: options.name ?? (body.name || 'anonymous'),
    site,
    dynamic: options.dynamic ?? 'auto',
    compile: options.compile ?? true,
    maxTraces: Math.min(options.maxTraces ?? 64, 1 << 30),
    signature: options.signature ? outlineOfSignature(options.signature) : null,
    isInternal: false,
  };
  const cache = new TraceCache(body as unknown as TraceCache['body'], settings);
  const dispatcher = new Dispatcher(cache, () => callSite(jitted));
  if (!settings.signature) cache.lookahead = null;
  const jitted = (...args: unknown[]): unknown => {
    if (recorder !== null) return inline(cache, args);
    return dispatcher.call(cache.lookahead ? withLookahead(args, cache.lookahead) : args);
  };

  const methods = {
    stats: () => cache.stats(),
    explain: () => cache.explain(),
    clear() {
      cache.clear();
      dispatcher.forgetEvicted();
    },
    concrete: (...args: unknown[]): unknown => concrete(cache, args, callSite(methods.concrete)),
  };
  Object.defineProperty(named(jitted, settings.name, body), 'length', { value: body.length });
  return Object.assign(jitted, methods) as unknown as Jitted<Body>;
}
