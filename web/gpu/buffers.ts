// What WebGPU asks of every buffer.

// As GPUBufferUsage, which in Node is no global.
export const enum Usage {
  MapRead = 1,
  CopySource = 4,
  CopyTarget = 8,
  Uniform = 64,
  Storage = 128,
}

/** Copies move whole words, and no buffer is empty. */
export const wholeWords = (bytes: number): number => Math.max(4, Math.ceil(bytes / 4) * 4);
