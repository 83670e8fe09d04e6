// All of WebGPU that the main entry holds. The rest is loaded by the first call.
import type { Device } from '../tensor/device.js';

/** `navigator.gpu`, or in Node what `create([])` of the `webgpu` package gives. */
export interface GpuProvider {
  requestAdapter(options?: { powerPreference?: 'high-performance' }): Promise<unknown>;
}

export interface GpuMemoryUse {
  /** The buffers of tensors, including dropped ones that have not been collected yet. */
  usedBytes: number;
  /** The buffers that wait to be used again. */
  idleBytes: number;
}

export interface Gpu extends Device {
  /** False for a software adapter, which is slower than the CPU path. */
  readonly isHardware: boolean;
  memory(): GpuMemoryUse;
  /** Resolves once all calls so far have run and printed, or rejects as `read()` would. */
  finish(): Promise<void>;
  /** Frees the device. Reading a tensor that is still on it is then an error. */
  dispose(): void;
  [Symbol.dispose](): void;
}

/** Opens a GPU. Move tensors to it with `to`, and whatever takes them runs there. */
export async function webgpu(provider?: GpuProvider): Promise<Gpu> {
  return (await import('./open.js')).openGpu(provider);
}
