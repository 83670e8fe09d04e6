// A GPU as tensors and calls see it.
import { DeviceError, DTypeError, LimitError } from '../errors.js';
import type { Binding } from '../function/binding.js';
import { beginCall } from '../tensor/heap.js';
import { borrowBytes } from '../tensor/read.js';
import { allocateTensor, share, Tensor } from '../tensor/tensor.js';
import { Weakness, type TensorType } from '../tensor/type.js';
import type { Compiler } from './compiler.js';
import { Health } from './health.js';
import type { Gpu, GpuMemoryUse, GpuProvider } from './index.js';
import { Launches } from './launches.js';
import { Pool, Usage, type PooledBuffer } from './pool.js';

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

const wholeWords = (bytes: number) => Math.max(4, Math.ceil(bytes / 4) * 4);

export class WebGpu implements Gpu {
  readonly name: string;
  readonly isHardware: boolean;
  /** Node's provider must outlive its devices. */
  readonly provider: GpuProvider;
  readonly #device: GPUDevice;
  readonly #health: Health;
  readonly #storage: Pool;
  readonly #readbacks: Pool;
  readonly #newLaunches: () => Launches;
  #launches: Launches;
  /** The uploads of the CPU tensors that traces have captured. */
  #constants = new WeakMap<Tensor, Tensor>();

  constructor(provider: GpuProvider, info: GPUAdapterInfo, device: GPUDevice, compiler: Compiler) {
    this.provider = provider;
    this.name = [info.vendor, info.architecture, info.device, info.description].join(' ').trim();
    this.isHardware = !info.isFallbackAdapter && !/swiftshader|llvmpipe/i.test(this.name);
    this.#device = device;
    this.#health = new Health(device, () => this.#forgetAll());
    const { limits } = device;
    const mostBytes = Math.min(limits.maxBufferSize, limits.maxStorageBufferBindingSize, 2 ** 31);
    const bindings = limits.maxStorageBuffersPerShaderStage;
    this.#storage = new Pool(
      this,
      device,
      Usage.Storage | Usage.CopySource | Usage.CopyTarget,
      mostBytes,
    );
    this.#readbacks = new Pool(this, device, Usage.MapRead | Usage.CopyTarget, mostBytes);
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
    const storage = this.#allocate(0);
    const reading = this.#read(storage, 0, () => {});
    storage.release();
    await reading;
  }

  dispose(): void {
    this.#health.noteLoss('it was disposed');
    this.#forgetAll();
    this.#device.destroy();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  #upload(tensor: Tensor, place: string): Tensor {
    const { type } = tensor;
    if (tensor.storage.device) return share(this.#own(tensor, place));
    const bytes = borrowBytes(tensor, place) as Uint8Array<ArrayBuffer>;
    if (wholeWords(type.bytes) > this.#storage.mostBytes) {
      throw new LimitError(
        `${place}: a tensor of ${type.toString()} takes ${type.bytes} bytes, and the GPU binds ` +
          `at most ${this.#storage.mostBytes}. Split it, or keep it on the CPU.`,
      );
    }
    const storage = this.#allocate(type.bytes);
    const { queue } = this.#device;
    const whole = bytes.length - (bytes.length % 4);
    if (whole > 0) queue.writeBuffer(storage.handle, 0, bytes, 0, whole);
    if (whole < bytes.length) {
      const last = new Uint8Array(4);
      last.set(bytes.subarray(whole));
      queue.writeBuffer(storage.handle, whole, last);
    }
    return new Tensor(type, storage, 0);
  }

  receive(tensor: Tensor): Tensor {
    requireDType(tensor.type, 'to');
    return this.#upload(tensor, 'to');
  }

  download({ storage, type }: Tensor): Promise<Tensor> {
    return this.#read(storage as PooledBuffer, type.bytes, (bytes) => {
      beginCall();
      const copy = allocateTensor(type);
      borrowBytes(copy, 'toCpu').set(bytes);
      return copy;
    });
  }

  run(binding: Binding, inputs: readonly Tensor[]): Tensor[] {
    const { name } = binding.cache;
    for (const type of binding.resultTypes) requireDType(type, name);
    const launch = this.#launches.forCall(binding);
    // An eager transform's captures last for one call, so their uploads are not kept.
    const { cache, record } = binding;
    const captures = cache.records.get(record.number) === record ? record.captures : [];
    const firstCapture = inputs.length - captures.length;
    const held: Tensor[] = [];
    try {
      inputs.forEach((input, index) => {
        const isConstant = index >= firstCapture && captures[index - firstCapture] === input;
        held.push(this.#upload(isConstant ? this.#constant(input, name) : input, name));
      });
      const storages = held.map(({ storage }) => storage as PooledBuffer);
      // Results of a failed input fail in the same way, when they are read.
      const failed = storages.find(({ epoch }) => this.#health.failureOf(epoch));
      for (const bytes of launch.list.bufferBytes.subarray(inputs.length)) {
        storages.push(this.#allocate(bytes, failed?.epoch));
      }
      if (!failed) launch.submit(storages);
      const results = binding.resultTypes.map((type, index) => {
        const storage = storages[binding.sources[index]!]!;
        storage.retain();
        return new Tensor(type, storage, 0);
      });
      // In reverse, so that the next call gets the same buffers and finds its bind groups.
      while (storages.length > inputs.length) storages.pop()!.release();
      return results;
    } finally {
      while (held.length > 0) held.pop()!.dispose();
    }
  }

  #allocate(bytes: number, epoch = this.#health.epoch): PooledBuffer {
    return this.#storage.take(bytes, epoch);
  }

  #own(tensor: Tensor, place: string): Tensor {
    if (tensor.storage.device === this) return tensor;
    throw new DeviceError(
      `${place}: tensors on two different GPUs cannot meet. Move one over with ` +
        '`(await t.toCpu()).to(gpu)`, or open the GPU only once.',
    );
  }

  #constant(tensor: Tensor, place: string): Tensor {
    if (tensor.storage.device) return tensor;
    if (!this.#constants.has(tensor)) this.#constants.set(tensor, this.#upload(tensor, place));
    return this.#constants.get(tensor)!;
  }

  /** The copy is submitted at once, so the storage may be released before this resolves. */
  async #read<Result>(
    { handle, epoch }: PooledBuffer,
    bytes: number,
    consume: (bytes: Uint8Array) => Result,
  ): Promise<Result> {
    const health = this.#health;
    const known = health.failureOf(epoch);
    if (known) throw known;
    const size = wholeWords(bytes);
    const readback = this.#readbacks.take(size, health.epoch);
    const encoder = this.#device.createCommandEncoder();
    encoder.copyBufferToBuffer(handle, 0, readback.handle, 0, size);
    this.#device.queue.submit([encoder.finish()]);
    const readEpoch = health.epoch;
    const [mapping] = await Promise.allSettled([
      readback.handle.mapAsync(forReading, 0, size),
      health.check(),
    ]);
    try {
      const failure = health.failureOf(epoch) ?? health.failureOf(readEpoch);
      if (failure) throw failure;
      if (mapping.status === 'rejected') throw health.noteLoss(String(mapping.reason));
      return consume(new Uint8Array(readback.handle.getMappedRange(0, size), 0, bytes));
    } finally {
      if (mapping.status === 'fulfilled') readback.handle.unmap();
      readback.release();
    }
  }

  #forgetAll(): void {
    this.#storage.distrust();
    this.#readbacks.distrust();
    this.#launches.dispose();
    this.#launches = this.#newLaunches();
    this.#constants = new WeakMap();
  }
}
