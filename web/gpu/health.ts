// Finds out which work failed. WebGPU reports errors late, and leaves zeros where results should
// be. So all work is done inside error scopes, and an epoch is the work between two checks of them.
import { DeviceError } from '../errors.js';
import type { Commands } from './commands.js';

const filters = ['validation', 'internal', 'out-of-memory'] as const;

interface Failure {
  readonly firstEpoch: number;
  readonly lastEpoch: number;
  readonly error: DeviceError;
}

export class Health {
  epoch = 0;
  readonly #device: GPUDevice;
  readonly #commands: Commands;
  readonly #onFailure: () => void;
  readonly #failures: Failure[] = [];
  #loss: DeviceError | undefined;
  #lastCheck: Promise<unknown> = Promise.resolve();

  constructor(device: GPUDevice, commands: Commands, onFailure: () => void) {
    this.#device = device;
    this.#commands = commands;
    this.#onFailure = onFailure;
    for (const filter of filters) device.pushErrorScope(filter);
    void device.lost.then(({ message }) => this.noteLoss(message));
  }

  noteLoss(reason: string): DeviceError {
    return (this.#loss ??= new DeviceError(
      `The GPU was lost, and its tensors with it (${reason}). Open it again with tj.webgpu(), ` +
        'and upload them anew.',
    ));
  }

  /** Why the results of an epoch are known to be worthless, if they are. */
  failureOf(epoch: number): DeviceError | undefined {
    if (this.#loss || this.#failures.length === 0) return this.#loss;
    return this.#failures.find((span) => span.firstEpoch <= epoch && epoch <= span.lastEpoch)
      ?.error;
  }

  /** Ends the epoch. Resolves, and never rejects, once `failureOf` knows of all work so far. */
  check(): Promise<unknown> {
    const { epoch } = this;
    const reports = this.#endEpoch();
    return (this.#lastCheck = this.#lastCheck.then(() => this.#judge(epoch, reports)));
  }

  // Exhausted memory comes first, since the other errors then follow from it.
  #endEpoch(): Promise<(GPUError | null)[]> {
    this.#commands.submit();
    const reports = filters.map(() => this.#device.popErrorScope());
    for (const filter of filters) this.#device.pushErrorScope(filter);
    this.epoch++;
    return Promise.all(reports).catch((cause: unknown) => {
      this.noteLoss(String(cause));
      return [];
    });
  }

  async #judge(epoch: number, reports: Promise<(GPUError | null)[]>): Promise<void> {
    const errors = await reports;
    const cause = errors.find((error) => error !== null);
    if (!cause || this.failureOf(epoch)) return;
    const [what, remedy] =
      cause === errors[0]
        ? ['ran out of memory', 'Work in smaller batches, and free tensors with tidy or dispose']
        : ['refused some work', 'Run it on the CPU, and please report this'];
    const error = new DeviceError(
      `The GPU ${what}, so the tensors made since the last read have no values. ${remedy}.\n` +
        cause.message,
      '',
      { cause },
    );
    // What was submitted meanwhile may have used those tensors.
    this.#failures.push({ firstEpoch: epoch, lastEpoch: this.epoch, error });
    void this.#endEpoch();
    this.#onFailure();
  }
}
