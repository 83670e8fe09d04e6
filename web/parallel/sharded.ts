// A tensor whose rows are spread over workers.
/// <reference lib="esnext.disposable" preserve="true" />
import { ValueError } from '../errors.js';
import { Spec } from '../spec/spec.js';
import type { DType } from '../tensor/dtype.js';
import { concat, type Tensor } from '../tensor/index.js';
import { tidy } from '../tensor/memory.js';
import { newId } from './link.js';
import { unpack } from './parcel.js';
import type { Workers } from './workers.js';

type Holding = readonly [devices: Workers, id: number];

function release([{ links }, id]: Holding): void {
  for (const link of links) link.release(id);
}

const dropped = new FinalizationRegistry(release);

/** A tensor whose rows are spread over workers. Only functions from `pmap` take it. */
export class Sharded {
  /** @internal Of its shard in each worker. */
  readonly id = newId();
  readonly devices: Workers;
  readonly dtype: DType;
  /** @internal */
  readonly rowShape: readonly number[];
  /** @internal */
  readonly rowCounts: number[] = [];
  #isDisposed = false;

  /** @internal It has no shards yet. */
  constructor(devices: Workers, dtype: DType, rowShape: readonly number[]) {
    [this.devices, this.dtype, this.rowShape] = [devices, dtype, rowShape];
    dropped.register(this, [devices, this.id], this);
  }

  get [Symbol.toStringTag](): 'Sharded' {
    return 'Sharded';
  }

  /** Of the whole. */
  get shape(): readonly number[] {
    return [this.rowCounts.reduce((total, rows) => total + rows, 0), ...this.rowShape];
  }

  /** How many rows each worker holds. */
  get sizes(): readonly number[] {
    return [...this.rowCounts];
  }

  /** @internal */
  specOn(worker: number): Spec {
    return new Spec([this.rowCounts[worker]!, ...this.rowShape], this.dtype);
  }

  /** @internal */
  requireLive(place: () => string): void {
    if (this.#isDisposed) throw ValueError.at(place(), 'these shards were disposed.');
  }

  /** The whole, as one tensor. */
  async toCpu(): Promise<Tensor> {
    this.requireLive(() => 'toCpu()');
    const parcels = await Promise.all(
      this.devices.links.map((link) => link.request((service) => service.fetch(this.id))),
    );
    return tidy(() => concat(parcels.map(unpack), 0));
  }

  /** Frees the shards, after the calls that have been made. */
  dispose(): void {
    if (dropped.unregister(this)) release([this.devices, this.id]);
    this.#isDisposed = true;
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return `Sharded(${this.dtype}[${this.shape.join(', ')}], rows ${this.rowCounts.join(' + ')})`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
