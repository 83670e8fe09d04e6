// A GPU as tensors and calls see it.
import { DeviceError, DTypeError, LimitError } from '../errors.js';
import type { Binding } from '../function/binding.js';
import { borrowBytes } from '../tensor/read.js';
import { Tensor } from '../tensor/tensor.js';
import { Weakness, type TensorType } from '../tensor/type.js';
import { Usage, wholeWords } from './buffers.js';
import { Commands } from './commands.js';
import type { Compiler } from './compiler.js';
import { Health } from './health.js';
import type { Gpu, GpuMemoryUse, GpuProvider } from './index.js';
import { Launches, type Launch } from './launches.js';
import { Pool } from './pool.js';
import { copyOf, Prints } from './prints.js';
import { GpuStorage } from './storage.js';
import { Strays } from './strays.js';

// As GPUMapMode.READ.
const forReading = 1;

const narrower: Partial<Record<string, string>> = {
  int64: 'int32',
  uint64: 'uint32',
  float64: 'float32',
  complex128: 'complex64',
};

function requireDType({ dtype, weakness }: TensorType, place: string): void {
  if (weakness !== Weakness.None || !narrower[dtype]) return;
  throw new DTypeError(
    `${place}: WebGPU has no ${dtype}. Convert with astype('${narrower[dtype]}') first, or keep ` +
      'the computation on the CPU.',
  );
}

export class WebGpu implements Gpu {
  readonly name: string;
  readonly isHardware: boolean;
  /** Node's provider must outlive its devices. */
  readonly provider: GpuProvider;
  readonly #device: GPUDevice;
  readonly #commands: Commands;
  readonly #health: Health;
  readonly #storage: Pool;
  readonly #readbacks: Pool;
  readonly #newLaunches: () => Launches;
  #launches: Launches;
  readonly #strays: Strays;
  readonly #prints = new Prints();
  /** The uploads of the CPU tensors that traces have captured. */
  #constants = new WeakMap<Tensor, Tensor>();

  constructor(provider: GpuProvider, info: GPUAdapterInfo, device: GPUDevice, compiler: Compiler) {
    this.provider = provider;
    this.name = [info.vendor, info.architecture, info.device, info.description].join(' ').trim();
    this.isHardware = !info.isFallbackAdapter && !/swiftshader|llvmpipe/i.test(this.name);
    this.#device = device;
    const commands = (this.#commands = new Commands(device));
    this.#health = new Health(device, commands, () => this.#forgetAll());
    const { limits } = device;
    const mostBytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, 2 ** 31);
    const bindings = limits.maxStorageBuffersPerShaderStage;
    this.#storage = new Pool(
      device,
      commands,
      Usage.Storage | Usage.CopySource | Usage.CopyTarget,
      mostBytes,
    );
    this.#readbacks = new Pool(device, commands, Usage.MapRead | Usage.CopyTarget, mostBytes);
    this.#strays = new Strays(this.#storage, this.#health);
    this.#newLaunches = () =>
      new Launches(device, (plan) => new compiler.Program(plan, this.name, bindings, mostBytes));
    this.#launches = this.#newLaunches();
  }

  memory(): GpuMemoryUse {
    const [storage, readbacks] = [this.#storage.tally, this.#readbacks.tally];
    return {
      usedBytes: storage.usedBytes + readbacks.usedBytes,
      idleBytes: storage.idleBytes + readbacks.idleBytes,
    };
  }

  async finish(): Promise<void> {
    this.#commands.submit();
    const done = this.#after(
      this.#device.queue.onSubmittedWorkDone(),
      this.#health.epoch,
      () => {},
    );
    await Promise.all([done, this.#prints.finish()]);
  }

  dispose(): void {
    this.#health.noteLoss('it was disposed');
    this.#forgetAll();
    this.#device.destroy();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  receive(tensor: Tensor): Tensor {
    requireDType(tensor.type, 'to');
    return new Tensor(tensor.type, this.#storageOf(tensor, 'to'), 0);
  }

  async download({ storage, type }: Tensor): Promise<Tensor> {
    const reading = this.#read(storage as GpuStorage, (bytes) => copyOf(type, bytes));
    return (await Promise.all([reading, this.#prints.finish()]))[0];
  }

  run(binding: Binding, inputs: readonly Tensor[]): Tensor[] {
    const { cache, record, resultTypes, sources } = binding;
    for (const type of resultTypes) requireDType(type, cache.name);
    const launch = this.#launches.forCall(binding);
    // An eager transform's captures last for one call, so their uploads are not kept.
    const captures = cache.records.get(record.number) === record ? record.captures : [];
    const firstCapture = inputs.length - captures.length;
    const storages: GpuStorage[] = [];
    try {
      inputs.forEach((input, index) => {
        const isConstant = index >= firstCapture && captures[index - firstCapture] === input;
        const tensor = isConstant ? this.#constant(input, cache.name) : input;
        storages.push(this.#storageOf(tensor, cache.name));
      });
      // Results of a failed input fail in the same way, when they are read.
      const failed = storages.find(({ epoch }) => this.#health.failureOf(epoch));
      for (const bytes of launch.list.bufferBytes.subarray(inputs.length)) {
        storages.push(this.#allocate(bytes, failed?.epoch));
      }
      if (!failed) this.#record(launch, storages);
      const { mailbox, deliveries } = launch.list;
      if (mailbox >= 0) {
        const mail = this.#read(storages[mailbox]!, (bytes) => bytes.slice());
        this.#prints.expect(record.effects!, deliveries, mail);
      }
      return resultTypes.map((type, index) => {
        const storage = storages[sources[index]!]!;
        storage.retain();
        if (sources[index]! >= inputs.length) this.#strays.watch(storage);
        return new Tensor(type, storage, 0);
      });
    } finally {
      // In reverse, so that the next call gets the same buffers and finds its bind groups.
      while (storages.length > 0) storages.pop()!.release();
    }
  }

  #record(launch: Launch, storages: readonly GpuStorage[]): void {
    if (launch.list.dispatches.length === 0) return;
    const buffers = storages.map((storage) => this.#strays.bindable(storage));
    launch.encode(this.#commands, buffers);
    this.#strays.pack();
  }

  #allocate(bytes: number, epoch = this.#health.epoch): GpuStorage {
    return new GpuStorage(this, this.#storage.take(bytes), bytes, epoch);
  }

  /** Uploads a CPU tensor. The caller releases the storage. */
  #storageOf(tensor: Tensor, place: string): GpuStorage {
    const { storage } = tensor;
    if (!storage.device) return this.#upload(tensor, place);
    if (storage.device !== this) {
      throw new DeviceError(
        `${place}: tensors on two different GPUs cannot meet. Move one over with ` +
          '`(await t.toCpu()).to(gpu)`, or open the GPU only once.',
      );
    }
    storage.retain();
    return storage as GpuStorage;
  }

  #upload(tensor: Tensor, place: string): GpuStorage {
    const bytes = borrowBytes(tensor, place) as Uint8Array<ArrayBuffer>;
    if (wholeWords(bytes.length) > this.#storage.mostBytes) {
      throw new LimitError(
        `${place}: a tensor of ${tensor.type.toString()} takes ${bytes.length} bytes, and the ` +
          `GPU binds at most ${this.#storage.mostBytes}. Split it, or keep it on the CPU.`,
      );
    }
    const storage = this.#allocate(bytes.length);
    this.#commands.write(storage.buffer.handle, bytes);
    return storage;
  }

  #constant(tensor: Tensor, place: string): Tensor {
    if (tensor.storage.device) return tensor;
    if (!this.#constants.has(tensor)) {
      this.#constants.set(tensor, new Tensor(tensor.type, this.#upload(tensor, place), 0));
    }
    return this.#constants.get(tensor)!;
  }

  /** Calls `use` after `waiting`, unless the work of `epoch`, or that which is awaited, failed. */
  async #after<Result>(
    waiting: Promise<unknown>,
    epoch: number,
    use: () => Result,
  ): Promise<Result> {
    const health = this.#health;
    const awaitedEpoch = health.epoch;
    const [outcome] = await Promise.allSettled([waiting, health.check()]);
    const failure = health.failureOf(epoch) ?? health.failureOf(awaitedEpoch);
    if (failure) throw failure;
    if (outcome.status === 'rejected') throw health.noteLoss(String(outcome.reason));
    return use();
  }

  /** The copy is submitted at once, so the storage may be released before this resolves. */
  async #read<Result>(
    { buffer, offset, bytes, epoch }: GpuStorage,
    consume: (bytes: Uint8Array) => Result,
  ): Promise<Result> {
    const known = this.#health.failureOf(epoch);
    if (known) throw known;
    const size = wholeWords(bytes);
    const readback = this.#readbacks.take(size);
    this.#commands.copy(buffer.handle, offset, readback.handle, 0, size);
    this.#commands.submit();
    try {
      return await this.#after(readback.handle.mapAsync(forReading, 0, size), epoch, () =>
        consume(new Uint8Array(readback.handle.getMappedRange(0, size), 0, bytes)),
      );
    } finally {
      if (readback.handle.mapState === 'mapped') readback.handle.unmap();
      readback.release();
    }
  }

  #forgetAll(): void {
    this.#commands.distrust();
    this.#storage.distrust();
    this.#strays.closePage();
    this.#readbacks.distrust();
    this.#launches.dispose();
    this.#launches = this.#newLaunches();
    this.#constants = new WeakMap();
  }
}
