// concrete(...).save() and tj.loadFunction. The file is src/function/saved.h's.
import { embind } from '../core/index.js';
import { ValueError } from '../errors.js';
import { refuseTree, treeFromJson, treeToJson } from '../nest/json.js';
import { map } from '../nest/map.js';
import { readSpec, Spec } from '../spec/spec.js';
import { adoptBytes } from '../tensor/create.js';
import { bytesIn } from '../tensor/dtype.js';
import { borrowBytes } from '../tensor/read.js';
import { share, type Tensor } from '../tensor/tensor.js';
import { checkedTypeOf } from '../tensor/type.js';
import { viewsTo } from '../tensor/views.js';
import type { TraceCache } from './cache.js';
import { captureSite } from './call-site.js';
import type { ConcreteFunction } from './concrete.js';
import { jitAt, type AnyFunction } from './jit.js';
import type { Outline } from './outline.js';
import { outsideTraces, recorder } from './recorder.js';
import { build } from './template.js';
import type { TraceRecord } from './trace.js';
import { asTensor, Variable } from './variable.js';
import { Reply, Request } from './wire.js';

/** src/bindings/saved.cpp */
interface SavedBindings {
  saveTrace(id: number, trace: number, captures: Uint8Array): number;
  dropSavedFile(): void;
  openSavedFile(file: Uint8Array): number;
  inlineRecord(record: Uint8Array, captureBytes: number): number;
}

// The two trees name their tensors by number, and JSON has no raw line break.
const separator = '\n';
const fill = (json: string, leaves: readonly unknown[]) =>
  treeFromJson(json, new Map(leaves.map((leaf, index) => [`${index}`, leaf])));

/** `args` has a spec for each tensor. */
export function saveTrace(record: TraceRecord, cache: TraceCache, args: Outline) {
  const { captures, template, writes, effects } = record;
  if (effects) {
    throw new ValueError(
      `${cache.name} prints or reads an iterator, so it cannot be saved. Do that outside it.`,
    );
  }
  const variables = args.leaves.filter((leaf) => leaf instanceof Variable);
  let argumentCount = 0;
  const argumentTree = treeToJson(
    args.fill(args.leaves),
    (leaf) => (leaf instanceof Spec || leaf instanceof Variable ? `${argumentCount++}` : undefined),
    'args',
  );
  // Stands for every tensor, and is told from a spec that is itself a result.
  const output = new Spec(null, 'float32');
  let outputCount = 0;
  const resultTree = treeToJson(
    build(template, new Proxy([], { get: () => output }), { variables, resultSizes: [] }),
    (leaf) => (leaf === output ? `${outputCount++}` : undefined),
    'result',
  );
  const request = new Request().text(argumentTree + separator + resultTree);
  for (const target of writes) {
    if (typeof target === 'number') {
      throw ValueError.at(
        args.pathOf(args.leaves.indexOf(variables[target])),
        'assigning to an argument cannot be saved. Capture the Variable, or return its value.',
      );
    }
    request.add(argumentCount + captures.indexOf(target!));
  }
  return encodeTrace(record, cache, request);
}

/** The bytes of a file. `request` holds the text of its trees, and then its writes. */
export function encodeTrace(
  { captures, number }: TraceRecord,
  cache: TraceCache,
  request: Request,
) {
  const elements = new Uint8Array(captures.reduce((sum, { type }) => sum + type.bytes, 0));
  let offset = 0;
  for (const capture of captures) {
    elements.set(
      borrowBytes(capture instanceof Variable ? capture.current : capture, 'save'),
      offset,
    );
    offset += capture.type.bytes;
  }
  const core = embind<SavedBindings>();
  request.send();
  const reply = new Reply(core.saveTrace(cache.id, number, elements));
  const start = reply.number();
  const end = start + reply.number();
  try {
    return viewsTo(end).bytes.slice(start, end);
  } finally {
    core.dropSavedFile();
  }
}

/** The parts of a file. In a trace, `inline` gives the outputs for the arguments and captures. */
export function openFile(file: Uint8Array) {
  const core = embind<SavedBindings>();
  const reply = new Reply(core.openSavedFile(file));
  const list = <Item>(read: () => Item) => Array.from({ length: reply.number() }, read);
  const [recordBytes, captureBytes] = reply.list(2) as [number, number];
  const name = reply.text();
  const [argumentTree, resultTree = ''] = reply.text().split(separator) as [string, string?];
  const specs = list(() => [readSpec(reply), readSpec(reply)] as const);
  const types = list(() => checkedTypeOf(reply.dtype(), reply.list()));
  const writes = reply.list().map((input) => input - specs.length);

  let offset = file.length - captureBytes;
  const record = file.slice(offset - recordBytes, offset);
  const captures = types.map((type, index) => {
    // Its own handle, which no `tidy` disposes.
    const value = share(adoptBytes(type, file.slice(offset, (offset += type.bytes))));
    return writes.includes(index) ? new Variable(value) : value;
  });
  const inline = (inputs: readonly unknown[]): Tensor[] => {
    recorder!.core();
    recorder!.writeValues(new Request(), inputs.map(asTensor) as Tensor[], name).send();
    return recorder!.readValues(core.inlineRecord(record, captureBytes));
  };
  return { name, argumentTree, resultTree, specs, writes, captures, inline };
}

/**
 * The function that `concrete(...).save()` wrote, verified. It has its own copy of any Variable that
 * it assigns to. `Body` is the caller's claim; each call is checked against the saved signature.
 */
export function loadFunction<Body extends AnyFunction = (...args: unknown[]) => unknown>(
  bytes: ArrayBufferLike | ArrayBufferView,
): ConcreteFunction<Body> {
  if (typeof bytes?.byteLength !== 'number') {
    throw new ValueError(
      "loadFunction: expected a file's bytes, as a Uint8Array or an ArrayBuffer.",
    );
  }
  const file = bytesIn(bytes);
  const { name, argumentTree, resultTree, specs, writes, captures, inline } = openFile(file);
  const [signature, examples] = [0, 1].map((side) =>
    fill(
      argumentTree,
      specs.map((pair) => pair[side]),
    ),
  ) as [unknown[], never];
  const positions = new Map<unknown, number>(specs.map(([spec], index) => [spec, index]));

  const body = (...args: unknown[]): unknown => {
    const inputs: unknown[] = [...specs, ...captures];
    map(
      (spec, leaf) => spec instanceof Spec && (inputs[positions.get(spec)!] = leaf),
      signature,
      args,
    );
    if (inputs.some(Array.isArray)) refuseTree();
    const outputs = inline(inputs);
    outputs
      .splice(outputs.length - writes.length)
      .forEach((value, index) => (captures[writes[index]!] as Variable).assign(value));
    return fill(resultTree, outputs);
  };
  return outsideTraces(() =>
    jitAt(captureSite(loadFunction), body, { name, signature }).concrete(...(examples as [])),
  ) as unknown as ConcreteFunction<Body>;
}
