// Pipelines, shared by their text, and bind groups, shared by their buffers.
import { mix } from '../tensor/type.js';
import type { Shader } from './compiler.js';
import type { PooledBuffer } from './pool.js';

// As GPUShaderStage.COMPUTE.
const visibility = 4;
const mostPipelines = 4096;
const mostBindGroups = 4096;

/** The storage bindings that all shaders with the same counts of them share. */
class StorageLayout {
  readonly handle: GPUBindGroupLayout;
  readonly count: number;
  readonly #device: GPUDevice;
  readonly #groups = new Map<number, { ids: number[]; group: GPUBindGroup }>();

  constructor(device: GPUDevice, { readCount, writeCount }: Shader) {
    this.#device = device;
    this.count = readCount + writeCount;
    this.handle = device.createBindGroupLayout({
      entries: Array.from({ length: this.count }, (_, binding) => ({
        binding,
        visibility,
        buffer: { type: binding < readCount ? 'read-only-storage' : 'storage' },
      })),
    });
  }

  /** Binding k gets `buffers[numbers[first + k]]`. */
  bind(buffers: readonly PooledBuffer[], numbers: Uint32Array, first: number): GPUBindGroup {
    const bufferAt = (binding: number) => buffers[numbers[first + binding]!]!;
    let hash = 0;
    for (let binding = 0; binding < this.count; binding++)
      hash = mix(hash + 1, bufferAt(binding).id);
    const known = this.#groups.get(hash);
    if (known?.ids.every((id, binding) => id === bufferAt(binding).id)) return known.group;

    const bound = Array.from({ length: this.count }, (_, binding) => bufferAt(binding));
    const group = this.#device.createBindGroup({
      layout: this.handle,
      entries: bound.map(({ handle }, binding) => ({ binding, resource: { buffer: handle } })),
    });
    if (this.#groups.size >= mostBindGroups) this.#groups.clear();
    this.#groups.set(hash, { ids: bound.map(({ id }) => id), group });
    return group;
  }
}

export interface Pipeline {
  readonly handle: GPUComputePipeline;
  readonly storage: StorageLayout;
}

export class Pipelines {
  readonly uniformLayout: GPUBindGroupLayout;
  readonly #device: GPUDevice;
  readonly #layouts = new Map<string, StorageLayout>();
  readonly #byCode = new Map<string, Pipeline>();

  constructor(device: GPUDevice) {
    this.#device = device;
    this.uniformLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility, buffer: { type: 'uniform', hasDynamicOffset: true } }],
    });
  }

  of(shader: Shader): Pipeline {
    const { code, readCount, writeCount } = shader;
    const known = this.#byCode.get(code);
    if (known) return known;
    const device = this.#device;
    const counts = `${readCount} ${writeCount}`;
    const storage = this.#layouts.get(counts) ?? new StorageLayout(device, shader);
    this.#layouts.set(counts, storage);
    const handle = device.createComputePipeline({
      layout: device.createPipelineLayout({
        bindGroupLayouts: [storage.handle, this.uniformLayout],
      }),
      compute: { module: device.createShaderModule({ code }), entryPoint: 'main' },
    });
    if (this.#byCode.size >= mostPipelines) this.#byCode.clear();
    const pipeline = { handle, storage };
    this.#byCode.set(code, pipeline);
    return pipeline;
  }
}
