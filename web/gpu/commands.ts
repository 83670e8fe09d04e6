// The device's queue. A submit costs a driver more than a small call does, so the work of many
// calls is gathered into one. All that is asked of this class takes effect in the order of asking.
import { Usage, wholeWords } from './buffers.js';

// Past either, the GPU should get started while the rest is recorded.
const mostDispatches = 64;
const mostWorkgroups = 1 << 15;
const stagingBytes = 1 << 16;
const mostStagedBytes = 1 << 12;

export class Commands {
  readonly #device: GPUDevice;
  #encoder: GPUCommandEncoder | null = null;
  #pass: GPUComputePassEncoder | null = null;
  #isSubmitDue = false;
  #dispatches = 0;
  #workgroups = 0;
  /** Small uploads wait here, and are copied into place in their turn. */
  readonly #staged = new Uint8Array(stagingBytes);
  #stagedBytes = 0;
  #staging: GPUBuffer | null = null;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** The pass for a call's dispatches, which `endCall` follows. */
  pass(): GPUComputePassEncoder {
    return (this.#pass ??= this.#openEncoder().beginComputePass());
  }

  endCall(dispatches: number, workgroups: number): void {
    this.#dispatches += dispatches;
    this.#workgroups += workgroups;
    if (this.#dispatches >= mostDispatches || this.#workgroups >= mostWorkgroups) this.submit();
  }

  copy(from: GPUBuffer, fromOffset: number, to: GPUBuffer, toOffset: number, bytes: number): void {
    this.#endPass();
    this.#openEncoder().copyBufferToBuffer(from, fromOffset, to, toOffset, wholeWords(bytes));
  }

  /** Writes whole words, so what follows the bytes in the last one is arbitrary. */
  write(to: GPUBuffer, bytes: Uint8Array<ArrayBuffer>): void {
    // The queue's own write would overtake the commands that it has not been given yet.
    const goesDirectly = bytes.length > mostStagedBytes || !this.#encoder;
    const direct = goesDirectly ? bytes.length - (bytes.length % 4) : 0;
    if (direct > 0) {
      this.submit();
      this.#device.queue.writeBuffer(to, 0, bytes, 0, direct);
    }
    if (direct < bytes.length) this.#stage(to, direct, bytes.subarray(direct));
  }

  submit(): void {
    const encoder = this.#encoder;
    if (!encoder) return;
    this.#endPass();
    const { queue } = this.#device;
    if (this.#stagedBytes > 0) {
      queue.writeBuffer(this.#staging!, 0, this.#staged, 0, this.#stagedBytes);
    }
    this.#encoder = null;
    this.#dispatches = this.#workgroups = this.#stagedBytes = 0;
    queue.submit([encoder.finish()]);
  }

  /** After an error the staging buffer may be invalid. */
  distrust(): void {
    this.submit();
    this.#staging?.destroy();
    this.#staging = null;
  }

  #stage(to: GPUBuffer, offset: number, bytes: Uint8Array): void {
    if (this.#stagedBytes + bytes.length > stagingBytes) this.submit();
    const usage = Usage.CopySource | Usage.CopyTarget;
    this.#staging ??= this.#device.createBuffer({ size: stagingBytes, usage });
    this.#staged.set(bytes, this.#stagedBytes);
    this.copy(this.#staging, this.#stagedBytes, to, offset, bytes.length);
    this.#stagedBytes += wholeWords(bytes.length);
  }

  // Nothing waits beyond the running task, so finalizers never destroy a buffer that is needed.
  #openEncoder(): GPUCommandEncoder {
    if (!this.#isSubmitDue) {
      this.#isSubmitDue = true;
      queueMicrotask(() => {
        this.#isSubmitDue = false;
        this.submit();
      });
    }
    return (this.#encoder ??= this.#device.createCommandEncoder());
  }

  #endPass(): void {
    this.#pass?.end();
    this.#pass = null;
  }
}
