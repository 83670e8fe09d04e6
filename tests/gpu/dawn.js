// WebGPU in Node, on the software Vulkan driver that comes with Chromium unless another is named.
import { existsSync } from 'node:fs';
import { create } from 'webgpu';
import { tj } from './treejit.js';

const swiftShader = '/usr/lib/chromium/vk_swiftshader_icd.json';
if (existsSync(swiftShader)) process.env.VK_ICD_FILENAMES ??= swiftShader;

export const provider = create([]);

/** Resolves after the microtask that submits the calls made so far. */
export const taskEnd = () => Promise.resolve();

/**
 * Opens a GPU, and also gives its GPUDevice and counts of the calls made on it. `limits` lowers
 * what the adapter offers.
 */
export async function openWatched(limits = {}) {
  const adapter = await provider.requestAdapter();
  const counts = { createBuffer: 0, createBindGroup: 0, createComputePipeline: 0, submit: 0 };
  let device;
  async function requestDevice({ requiredLimits }) {
    device = await adapter.requestDevice({ requiredLimits: { ...requiredLimits, ...limits } });
    for (const name of Object.keys(counts)) {
      const owner = name === 'submit' ? device.queue : device;
      const original = owner[name].bind(owner);
      owner[name] = (...args) => {
        counts[name]++;
        return original(...args);
      };
    }
    return device;
  }
  const watched = { info: adapter.info, limits: adapter.limits, requestDevice };
  const gpu = await tj.webgpu({ requestAdapter: async () => watched });
  return { gpu, device, counts };
}
