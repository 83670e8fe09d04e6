// Runs a function on every worker's shards. It is traced here, where its closure and its classes
// are, and a worker gets each trace once, as a saved function of a flat list of tensors.
import { transfer } from 'comlink';
import { requireFunction, requireOptions } from '../checks.js';
import { DeviceError, TraceError, ValueError } from '../errors.js';
import { TraceCache } from '../function/cache.js';
import { callSite, captureSite } from '../function/call-site.js';
import type { AnyFunction, OrInPlaceOfTensors } from '../function/jit.js';
import { Outline } from '../function/outline.js';
import { recorder } from '../function/recorder.js';
import { encodeTrace } from '../function/saved.js';
import { build } from '../function/template.js';
import { checkArguments, type TraceRecord } from '../function/trace.js';
import { Variable } from '../function/variable.js';
import { Request } from '../function/wire.js';
import { mapWithPath } from '../nest/map.js';
import { Spec } from '../spec/spec.js';
import { Dim } from '../tensor/dim.js';
import { isTypedArray, type TypedArray } from '../tensor/dtype.js';
import { add, concat, stack, Tensor } from '../tensor/index.js';
import { tidy } from '../tensor/memory.js';
import { newId, type Link } from './link.js';
import { buffersOf, pack, unpack, type Parcel } from './parcel.js';
import type { Call, Input } from './service.js';
import { Sharded } from './sharded.js';
import type { Workers } from './workers.js';

export interface PmapOptions {
  /** `'concat'`, the default, joins the workers' results along axis 0, and stacks scalars. */
  combine?: 'concat' | 'sum';
}

export interface Mapped<Body extends AnyFunction> {
  (
    ...args: Extract<OrInPlaceOfTensors<Parameters<Body>, Sharded | TypedArray>, unknown[]>
  ): Promise<ReturnType<Body>>;
  /** As for a jitted function. */
  explain(): string;
  clear(): void;
}

const combiners = {
  concat: (parts: Tensor[]) => (parts[0]!.rank === 0 ? stack(parts, 0) : concat(parts, 0)),
  sum: (parts: Tensor[]) => parts.reduce((total, part) => add(total, part)),
};

/** The number under which each worker knows a trace. */
const sent = new WeakMap<TraceRecord, WeakMap<Link, number>>();
const evicted = new FinalizationRegistry(([link, id]: [Link, number]) => link.release(id));

/** Checks the arguments, and gives the workers that hold their shards. */
function devicesOf(args: Outline, name: string): Workers {
  let devices: Workers | undefined;
  args.leaves.forEach((leaf, index) => {
    if (leaf instanceof Dim || leaf instanceof Spec) {
      throw ValueError.at(
        args.pathOf(index),
        `a ${leaf[Symbol.toStringTag]} cannot go to a worker. Pass a tensor or a number.`,
      );
    }
    if (!(leaf instanceof Sharded)) return;
    leaf.requireLive(() => args.pathOf(index));
    if ((devices ??= leaf.devices) === leaf.devices) return;
    throw DeviceError.at(
      args.pathOf(index),
      'these shards are on other workers than those before.',
    );
  });
  if (devices) return devices;
  throw new ValueError(`${name}: no argument is sharded. Pass what \`await mapToDevice()\` gives.`);
}

function checkTrace({ effects, writes, sizeCount }: TraceRecord, name: string): void {
  const obstacle =
    (effects && 'prints or reads an iterator') ||
    (writes.length > 0 && 'assigns to a Variable') ||
    (sizeCount > 0 && 'returns a Dim');
  if (obstacle)
    throw new TraceError(`${name} ${obstacle}, which a worker cannot do. Do that outside it.`);
}

function inputsOf(args: Outline): Input[] {
  return args.leaves.flatMap((leaf, index): Input | [] => {
    if (leaf instanceof Sharded) return leaf.id;
    const value = leaf instanceof Variable ? leaf.current : leaf;
    if (!(value instanceof Tensor || isTypedArray(value))) return [];
    return pack(value, () => args.pathOf(index));
  });
}

function send(link: Link, record: TraceRecord, cache: TraceCache, args: Outline) {
  const inputs = inputsOf(args);
  const variables = new Map<number, Parcel>();
  record.captures.forEach((capture, place) => {
    if (capture instanceof Variable)
      variables.set(
        place,
        pack(capture.current, () => 'A captured Variable'),
      );
  });
  const programs = sent.get(record) ?? new WeakMap<Link, number>();
  const file = programs.has(link) ? undefined : encodeTrace(record, cache, new Request().text(''));
  if (file) {
    sent.set(record, programs.set(link, newId()));
    evicted.register(record, [link, programs.get(link)!]);
  }
  const call: Call = { program: programs.get(link)!, file, inputs, variables };
  return link.request((service) =>
    service.run(transfer(call, buffersOf([...inputs, ...variables.values()]))),
  );
}

function checkOptions(options: PmapOptions): void {
  requireOptions(options, ['combine'], 'pmap');
  if (Object.hasOwn(combiners, options.combine ?? 'concat')) return;
  throw ValueError.at('options.combine', "expected 'concat' or 'sum'.");
}

/**
 * A function that runs `body` in every worker and combines the results. `body` sees the worker's
 * shard of each sharded argument, and the whole of any other.
 */
export function pmap<Body extends AnyFunction>(
  body: Body,
  options: PmapOptions = {},
): Mapped<Body> {
  requireFunction(body, 'pmap');
  checkOptions(options);
  const combine = combiners[options.combine ?? 'concat'];
  const name = body.name || 'anonymous';
  const cache = new TraceCache(body as unknown as TraceCache['body'], {
    name,
    site: captureSite(pmap),
    dynamic: 'auto',
    compile: true,
    maxTraces: 64,
    signature: null,
    isInternal: false,
  });

  async function run(given: unknown[]): Promise<unknown> {
    const args = new Outline(given, 'args');
    const { links } = devicesOf(args, name);
    const facts = {
      variables: args.leaves.filter((leaf) => leaf instanceof Variable),
      resultSizes: [],
    };
    const local = new Outline(given, 'args');
    // Being async, each fails by rejecting, and leaves no other without a listener.
    const answers = links.map(async (link, worker) => {
      args.leaves.forEach((leaf, index) => {
        if (leaf instanceof Sharded) local.leaves[index] = leaf.specOn(worker);
      });
      checkArguments(local, true);
      const record = cache.traceFor(local, () => callSite(mapped), false);
      cache.settle();
      checkTrace(record, name);
      return [record.template, await send(link, record, cache, args)] as const;
    });
    const results = await Promise.all(answers);
    return tidy(() => {
      const trees = results.map(([template, parcels]) =>
        build(template, parcels.map(unpack), facts),
      );
      return mapWithPath(
        (path, ...parts: unknown[]) => {
          if (parts.every((part) => part instanceof Tensor)) return combine(parts);
          if (parts.every((part) => Object.is(part, parts[0]) || isTypedArray(part)))
            return parts[0];
          throw new ValueError(
            `${name} gives each worker another value at [${path.map(String).join(', ')}] of its result. Return a tensor, which can be combined.`,
          );
        },
        ...(trees as [unknown]),
      );
    });
  }

  const mapped = (...args: unknown[]): Promise<unknown> => {
    if (recorder === null) return run(args);
    throw new TraceError(
      `${name} runs on workers, so it cannot be traced. Apply pmap last, as in pmap(tj.grad(f)).`,
    );
  };
  const methods = { explain: () => cache.explain(), clear: () => cache.clear() };
  return Object.assign(mapped, methods) as unknown as Mapped<Body>;
}
