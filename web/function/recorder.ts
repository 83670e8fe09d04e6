// The host's half of an open trace: traced tensors point at it, and ops on them go to its graph.
import type { Effect } from '../control/effects.js';
import { raw } from '../core/index.js';
import type { Source, Upcoming } from '../data/lookahead.js';
import { TraceError } from '../errors.js';
import { Dim, tracedTypeOf, type Operation, type SizeOwner } from '../tensor/dim.js';
import { dtypes, type DType } from '../tensor/dtype.js';
import { Block } from '../tensor/heap.js';
import {
  handOver,
  pathIn,
  requireElements,
  share,
  Tensor,
  type Storage,
} from '../tensor/tensor.js';
import type { TensorType } from '../tensor/type.js';
import { askCore, type Question, type Transcript } from './transcript.js';
import { Variable } from './variable.js';
import { Reply, Request } from './wire.js';

/** src/bindings/recording.cpp */
export interface RecordingExports {
  beginTrace(functionId: number): number;
  finishTrace(servesCall: boolean): number;
  endTrace(): void;
  addConstant(value: number, dtype: number): number;
  opNamed(): number;
  pinSize(): number;
  combineSizes(operation: Operation): number;
  spellSize(): number;
}

/** The state of a Variable within a trace. */
export interface Cell {
  value: Tensor;
  /** What gets the last value: a captured Variable, the nth one passed, or nothing. */
  readonly target: Variable | number | null;
  /** How many regions were open when it was made, if that was in the trace. */
  readonly depth?: number;
}

/** The dtypes whose every value is a JavaScript number. */
const foldable: readonly DType[] = ['bool', 'uint8', 'int32', 'uint32', 'float32', 'float64'];

/** The innermost open trace. */
export let recorder: Recorder | null = null;

/** Runs `body` as if no trace were open. */
export function outsideTraces<Result>(body: () => Result): Result {
  const open = recorder;
  recorder = null;
  try {
    return body();
  } finally {
    recorder = open;
  }
}

interface TypedNode {
  readonly node: number;
  readonly type: TensorType;
}

function readNodes(address: number): TypedNode[] {
  const reply = new Reply(address);
  const nodes = [];
  for (let left = reply.number(); left > 0; left--) {
    nodes.push({ node: reply.number(), type: recorder!.typeOf(reply.dtype(), reply.list()) });
  }
  return nodes;
}

export class Recorder implements Storage, SizeOwner {
  /** What the function reached by closure, in the order of their inputs. Tensors are own handles. */
  readonly captures: (Tensor | Variable)[] = [];
  readonly cells = new Map<Variable, Cell>();
  /** The cells of Variables that the function has so far reached only through stand-ins. */
  readonly passed = new Map<Variable, Cell>();
  /** Every assignment so far. */
  readonly writes: Cell[] = [];
  /** The node of each capture. */
  readonly captureNodes: number[] = [];
  /** For each loop body and branch that is being traced, outermost first: what lets a cell in. */
  readonly regions: ((cell: Cell) => void)[] = [];
  /** By callback number. */
  readonly effects: Effect[] = [];
  /** What the last effect gave. */
  token: Cell | null = null;
  /** The iterator of each `next` so far whose element has open sizes. */
  readonly claims: Source[] = [];
  upcoming: Upcoming | null = null;
  /** Whether the trace runs once, and would rather hold the elements of iterators as captures. */
  capturesElements = false;
  readonly #capturedNodes = new Map<Tensor, number>();
  readonly #types = new Map<string, TensorType>();
  readonly #outer = recorder;
  readonly #name: string;
  readonly #transcript: Transcript | undefined;
  #isOpen = true;

  /** Follows `beginTrace`, unless the trace is an eager one, whose transcript sees to that. */
  static open(name: string, transcript?: Transcript): Recorder {
    return (recorder = new Recorder(name, transcript));
  }

  private constructor(name: string, transcript: Transcript | undefined) {
    this.#transcript = transcript;
    this.#name = name;
  }

  close(): void {
    if (this.#transcript?.hasBegun !== false) raw<RecordingExports>().endTrace();
    recorder = this.#outer;
    this.#isOpen = false;
    // A traced tensor that escapes should not keep all this alive.
    for (const map of [this.cells, this.passed, this.#capturedNodes, this.#types]) {
      if (map.size > 0) map.clear();
    }
    this.upcoming = null;
  }

  /** What `read` makes of the answer. It may be called once for many traces. */
  ask<Answer>(
    question: Question,
    argument: number,
    request: Request,
    read: (answer: number) => Answer,
  ): Answer {
    if (this.#transcript) return this.#transcript.ask(question, argument, request, read);
    return read(askCore(question, argument, request));
  }

  /** For any other request that adds to this trace. Call it before sending that. */
  core<Exports>(): Exports {
    this.#transcript?.leave();
    return raw<Exports>();
  }

  retain(): void {}
  release(): void {}

  refusal(place: string): Error {
    const path = pathIn(place);
    if (this === recorder) {
      return new TraceError(
        `${place}: this tensor is being traced by ${this.#name}, so it has no value yet. Compute ` +
          'with ops, choose with tj.where or tj.cond, or return it and read it outside.',
        path,
      );
    }
    return new TraceError(
      `${place}: this value belongs to a trace of ${this.#name} that ` +
        `${this.#isOpen ? 'is not the one being recorded' : 'has ended'}. Return it from the ` +
        'function in place of storing it, and make Variables outside.',
      path,
    );
  }

  /** The node of any tensor. One that is not traced becomes a constant, or an input that is held. */
  nodeOf(tensor: Tensor, place: string): number {
    if (tensor.storage === this) return tensor.offset;
    requireElements(tensor, place);
    const { rank, dtype, storage } = tensor;
    // The graph of an eager trace is to serve other captures too.
    if (!this.#transcript && rank === 0 && storage instanceof Block && foldable.includes(dtype)) {
      return raw<RecordingExports>().addConstant(Number(tensor.item()), dtypes.indexOf(dtype));
    }
    let node = this.#capturedNodes.get(tensor);
    if (node === undefined) {
      node = this.#capture(share(tensor));
      this.#capturedNodes.set(tensor, node);
    }
    return node;
  }

  #capture(source: Tensor | Variable): number {
    const node = this.ask('addCapture', 0, new Request().type(source.type), Number);
    this.captures.push(source);
    this.captureNodes.push(node);
    return node;
  }

  /** Writes what `Recording::value` reads. This may call the core. */
  writeValue(request: Request, tensor: Tensor, place: string): void {
    request.add(this.nodeOf(tensor, place)).add(tensor.type.weakness);
  }

  /** Likewise, for `Recording::values`. */
  writeValues(request: Request, tensors: readonly Tensor[], place: string): Request {
    request.add(tensors.length);
    for (const tensor of tensors) this.writeValue(request, tensor, place);
    return request;
  }

  /** The word of a size. */
  wordOf(dim: Dim, place: string): number {
    if (dim.owner !== null && dim.owner !== this) throw (dim.owner as Recorder).refusal(place);
    return dim.word;
  }

  typeOf(dtype: DType, words: number[]): TensorType {
    const key = `${dtype} ${words.join()}`;
    let type = this.#types.get(key);
    if (!type) this.#types.set(key, (type = tracedTypeOf(dtype, words, this)));
    return type;
  }

  /** Reads what `Recording::reply` wrote. */
  readValues(address: number): Tensor[] {
    return this.#tensorsOf(readNodes(address));
  }

  /** `ask` and `readValues`. */
  askValues(question: Question, argument: number, request: Request): Tensor[] {
    return this.#tensorsOf(this.ask(question, argument, request, readNodes));
  }

  #tensorsOf(nodes: readonly TypedNode[]): Tensor[] {
    const tensors = new Array<Tensor>(nodes.length);
    for (let index = 0; index < nodes.length; index++) {
      const { node, type } = nodes[index]!;
      tensors[index] = handOver(new Tensor(type, this, node));
    }
    return tensors;
  }

  /** A Variable that exists only in this trace. */
  addVariable(initial: Tensor, target: number | null): Variable {
    const value = new Tensor(initial.type, this, this.nodeOf(initial, 'variable'));
    const variable = new Variable(share(value));
    this.cells.set(variable, { value, target, depth: this.regions.length });
    return variable;
  }

  cellOf(variable: Variable): Cell {
    let cell = this.cells.get(variable) ?? this.passed.get(variable);
    if (!cell) {
      requireElements(variable.current, 'Variable');
      const value = new Tensor(variable.type, this, this.#capture(variable));
      cell = { value, target: variable };
    }
    this.cells.set(variable, cell);
    return this.visit(cell);
  }

  /** Brings a cell into the open regions, before it is read or written. */
  visit(cell: Cell): Cell {
    for (const enter of this.regions.slice(cell.depth)) enter(cell);
    return cell;
  }

  /** Takes over the handle. */
  write(variable: Variable, value: Tensor): void {
    const cell = this.cellOf(variable);
    cell.value = new Tensor(variable.type, this, this.nodeOf(value, 'assign'));
    this.writes.push(cell);
    value.dispose();
  }

  pin(size: number, site: string): number {
    if (this !== recorder) throw this.refusal('A size');
    new Request().add(size).text(site).send();
    return raw<RecordingExports>().pinSize();
  }

  combine(operation: Operation, left: Dim, right: Dim): Dim {
    if (this !== recorder) throw this.refusal('A size');
    new Request().add(this.wordOf(left, 'A size')).add(this.wordOf(right, 'A size')).send();
    return new Dim(new Reply(raw<RecordingExports>().combineSizes(operation)).number(), this);
  }

  spell(size: number): string {
    if (this !== recorder) return '?';
    new Request().add(size).send();
    return new Reply(raw<RecordingExports>().spellSize()).text();
  }
}
