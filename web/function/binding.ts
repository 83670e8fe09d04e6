// A trace bound to the sizes of a call, and the running of it.
import { raw } from '../core/index.js';
import { beginCall, Block, lendWorkspace, pin, reload } from '../tensor/heap.js';
import { allocateTensor, share, Tensor } from '../tensor/tensor.js';
import { typeOf, type TensorType } from '../tensor/type.js';
import { viewsTo } from '../tensor/views.js';
import type { TraceCache } from './cache.js';
import type { TraceRecord } from './trace.js';
import { Reply, type Request } from './wire.js';

/** src/bindings/calls.cpp */
interface CallExports {
  slotSerials(): number;
  planOfSlot(slot: number): number;
  symbolsOfSlot(slot: number): number;
  noteCallOfSlot(slot: number): void;
  bindCall(functionId: number, form: number): number;
  runSlot(slot: number, addresses: number, workspace: number): void;
}

// As a position in the 32-bit view.
let serials = 0;
let runSlot: CallExports['runSlot'];

export class Binding {
  declare readonly cache: TraceCache;
  declare readonly record: TraceRecord;
  declare readonly resultSizes: readonly number[];
  declare readonly resultTypes: TensorType[];
  declare private readonly slot: number;
  declare private readonly serial: number;
  declare private readonly workspaceBytes: number;
  /** For the tensors' addresses, which come before the workspace. */
  declare private readonly tableBytes: number;
  /** For each result, the input or output whose bytes it has. Outputs come in order of first use. */
  declare readonly sources: number[];

  /** Null unless a cached trace of this form serves the sizes. */
  static of(cache: TraceCache, form: number, sizes: Request, record?: TraceRecord): Binding | null {
    const core = raw<CallExports>();
    if (serials === 0) [serials, runSlot] = [core.slotSerials() >>> 2, core.runSlot];
    sizes.send();
    const address = core.bindCall(cache.id, form);
    return address === 0 ? null : new Binding(cache, new Reply(address), record);
  }

  private constructor(cache: TraceCache, reply: Reply, record: TraceRecord | undefined) {
    this.cache = cache;
    const number = reply.number();
    this.record = record ?? cache.records.get(number)!;
    this.slot = reply.number();
    this.serial = reply.number();
    this.workspaceBytes = reply.number();
    const inputCount = reply.number();
    this.sources = [];
    this.resultTypes = [];
    for (let left = reply.number(); left > 0; left--) {
      this.sources.push(reply.number());
      this.resultTypes.push(typeOf(reply.dtype(), reply.list()));
    }
    this.resultSizes = reply.list(this.record.sizeCount);
    this.tableBytes = 64 * Math.ceil((1 + inputCount + this.sources.length) / 16);
  }

  /** False once the core has reused its slot. */
  isLive(): boolean {
    const position = serials + this.slot;
    return viewsTo(4 * position).int32[position] === this.serial;
  }

  /** This and the next two are for a device, which runs the plan in the CPU's place. */
  planWords(): number[] {
    return new Reply(raw<CallExports>().planOfSlot(this.slot)).list();
  }

  symbols(): number[] {
    return new Reply(raw<CallExports>().symbolsOfSlot(this.slot)).list();
  }

  noteCall(): void {
    this.cache.calls++;
    raw<CallExports>().noteCallOfSlot(this.slot);
  }

  /** `tensors` holds the inputs, and gets the outputs too. The results are not yet handed over. */
  run(tensors: Tensor[]): Tensor[] {
    const inputCount = tensors.length;
    beginCall();
    let isResident = true;
    for (let index = 0; index < inputCount; index++) {
      const block = tensors[index]!.storage;
      if (!(block instanceof Block)) {
        if (block.device) return block.device.run(this, tensors);
        throw block.refusal!('A Variable that the function uses');
      }
      pin(block);
      if (block.spilled !== null) isResident = false;
    }
    if (!isResident) {
      for (const { storage } of tensors) if ((storage as Block).spilled) reload(storage as Block);
    }
    const addresses = lendWorkspace(this.tableBytes + this.workspaceBytes) >>> 2;

    const { sources, resultTypes } = this;
    const results = new Array<Tensor>(sources.length);
    try {
      for (let index = 0; index < sources.length; index++) {
        const source = sources[index]!;
        const type = resultTypes[index]!;
        if (source < tensors.length) results[index] = share(tensors[source]!, type);
        else tensors.push((results[index] = allocateTensor(type)));
      }
    } catch (error) {
      // Eviction would copy them, though they hold nothing.
      for (const result of results as (Tensor | undefined)[]) result?.dispose();
      throw error;
    }

    const table = viewsTo(4 * (addresses + tensors.length)).int32;
    for (let index = 0; index < tensors.length; index++) {
      const tensor = tensors[index]!;
      table[addresses + index] = (tensor.storage as Block).address + tensor.offset;
    }
    this.cache.calls++;
    runSlot(this.slot, 4 * addresses, 4 * addresses + this.tableBytes);
    return results;
  }
}
