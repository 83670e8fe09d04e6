// Finds an adapter, and asks it for all that it can give.
import { DeviceError } from '../errors.js';
import { loadCompiler } from './compiler.js';
import { WebGpu } from './device.js';
import type { Gpu, GpuProvider } from './index.js';

export async function openGpu(
  provider: GpuProvider | undefined = globalThis.navigator?.gpu,
): Promise<Gpu> {
  if (typeof provider?.requestAdapter !== 'function') {
    throw new DeviceError(
      'webgpu: there is no WebGPU here. In a browser it needs a page from https or localhost. ' +
        "In Node, install the package 'webgpu' and call tj.webgpu(create([])).",
    );
  }
  const [compiler, adapter] = await Promise.all([
    loadCompiler(),
    provider.requestAdapter({ powerPreference: 'high-performance' }) as Promise<GPUAdapter | null>,
  ]);
  if (!adapter) {
    throw new DeviceError(
      'webgpu: WebGPU found no adapter. Check the graphics driver, or stay on the CPU.',
    );
  }
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } =
    adapter.limits;
  const requiredLimits = {
    maxBufferSize,
    maxStorageBufferBindingSize,
    maxStorageBuffersPerShaderStage,
  };
  const device = await adapter.requestDevice({ requiredLimits }).catch((cause: unknown) => {
    throw new DeviceError(`webgpu: the adapter gave no device (${String(cause)}).`, '', { cause });
  });
  return new WebGpu(provider, adapter.info, device, compiler);
}
