// The script of a worker that serves as a device. It has a core and a heap of its own, and keeps
// shards and functions under numbers that its parent chooses. It answers requests in order.
import { expose, transfer } from 'comlink';
import { startCore } from '../core/index.js';
import { jit } from '../function/jit.js';
import { openFile } from '../function/saved.js';
import { memory, tidy, type MemoryUse } from '../tensor/memory.js';
import type { Tensor } from '../tensor/tensor.js';
import { buffersOf, pack, unpack, type Parcel } from './parcel.js';

declare const port: MessagePort;

/** A shard's number, or a tensor for this call only. */
export type Input = number | Parcel;

export interface Call {
  readonly program: number;
  /** The saved function, with its first call. */
  readonly file: Uint8Array | undefined;
  readonly inputs: readonly Input[];
  /** The values of the Variables that it captures, by their places among its captures. */
  readonly variables: ReadonlyMap<number, Parcel>;
}

export interface WorkerMemoryUse extends MemoryUse {
  /** The size of the shards that it holds. */
  shardBytes: number;
  /** How many traces it holds. */
  functions: number;
}

type Program = (inputs: Tensor[], variables: Map<number, Tensor>) => Tensor[];

const shards = new Map<number, Tensor>();
const programs = new Map<number, Program>();

function programOf(file: Uint8Array): Program {
  // Opened on demand, so that a call after one that ran out of memory tries again.
  let saved: ReturnType<typeof openFile> | undefined;
  const f = jit(function mapped(inputs: unknown[]) {
    return saved!.inline(inputs);
  });
  return (inputs, variables) => {
    const { captures } = (saved ??= openFile(file));
    return f([...inputs, ...captures.map((capture, place) => variables.get(place) ?? capture)]);
  };
}

const service = {
  start(core: WebAssembly.Module): void {
    startCore(core);
  },

  store(id: number, parcel: Parcel): void {
    shards.set(id, unpack(parcel));
  },

  fetch(id: number): Parcel {
    const parcel = pack(shards.get(id)!, () => 'toCpu()');
    return transfer(parcel, buffersOf([parcel]));
  },

  /** Of a shard or a function. */
  release(id: number): void {
    shards.get(id)?.dispose();
    shards.delete(id);
    programs.delete(id);
  },

  run({ program, file, inputs, variables }: Call): Parcel[] {
    if (file) programs.set(program, programOf(file));
    let parcels: Parcel[] = [];
    tidy(() => {
      const results = programs.get(program)!(
        inputs.map((input) => (typeof input === 'number' ? shards.get(input)! : unpack(input))),
        new Map(Array.from(variables, ([place, parcel]) => [place, unpack(parcel)])),
      );
      parcels = results.map((result) => pack(result, () => 'result'));
    });
    return transfer(parcels, buffersOf(parcels));
  },

  memory(): WorkerMemoryUse {
    const shardBytes = [...shards.values()].reduce((total, { type }) => total + type.bytes, 0);
    return { ...memory(), shardBytes, functions: programs.size };
  },

  ping(): void {},
};

export type Service = typeof service;

expose(service, port);
