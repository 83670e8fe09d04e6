// What a tensor on a GPU points at.
import { DeviceError } from '../errors.js';
import type { Device } from '../tensor/device.js';
import type { Storage } from '../tensor/tensor.js';
import type { PooledBuffer } from './pool.js';

export class GpuStorage implements Storage {
  /** The tensors made of it less those disposed. Dropped ones still count. */
  holders = 1;
  /** Whether it shares its buffer, from `offset` on; see strays.ts. */
  isPacked = false;
  offset = 0;
  /** How many submitted calls have bound it. */
  uses = 0;

  /** It takes over one holder of the buffer. `epoch` is when it was written; see health.ts. */
  constructor(
    readonly device: Device,
    public buffer: PooledBuffer,
    readonly bytes: number,
    public epoch: number,
  ) {}

  retain(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders === 0) this.buffer.release();
  }

  refusal(place: string): Error {
    return new DeviceError(
      `${place}: this tensor is on a GPU, so its values cannot be had at once. Use ` +
        '`await t.read()` or `await t.toCpu()`.',
    );
  }
}
