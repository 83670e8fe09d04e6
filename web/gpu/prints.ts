// Serves the prints of calls, in order, as their operands come back from the GPU.
import { typesOfEffect, type Effect } from '../control/effects.js';
import { beginCall } from '../tensor/heap.js';
import { borrowBytes } from '../tensor/read.js';
import { allocateTensor, type Tensor } from '../tensor/tensor.js';
import type { TensorType } from '../tensor/type.js';
import type { Delivery } from './compiler.js';

/** A CPU tensor of the first of these bytes. */
export function copyOf(type: TensorType, bytes: Uint8Array): Tensor {
  beginCall();
  const copy = allocateTensor(type);
  borrowBytes(copy, 'toCpu').set(bytes.subarray(0, type.bytes));
  return copy;
}

function deliver(effect: Effect, { shapes, offsets }: Delivery, mail: Uint8Array): void {
  let next = 0;
  // A token comes before the operands.
  const operands = typesOfEffect(effect, () => shapes[next++]!).map((type, index) =>
    copyOf(type, mail.subarray(offsets[1 + index])),
  );
  effect.serve(operands, []);
  for (const operand of operands) operand.dispose();
}

export class Prints {
  #last: Promise<void> = Promise.resolve();
  #unreported: { error: unknown } | undefined;

  /** `mail` is the contents of a call's mailbox. */
  expect(effects: readonly Effect[], deliveries: readonly Delivery[], mail: Promise<Uint8Array>) {
    this.#last = Promise.allSettled([mail, this.#last]).then(([outcome]) => {
      try {
        if (outcome.status === 'rejected') throw outcome.reason;
        for (const each of deliveries) deliver(effects[each.callback]!, each, outcome.value);
      } catch (error) {
        this.#unreported ??= { error };
      }
    });
  }

  /** Waits for all that are expected so far. Rejects, once, if any of them failed. */
  async finish(): Promise<void> {
    await this.#last;
    const failure = this.#unreported;
    this.#unreported = undefined;
    if (failure) throw failure.error;
  }
}
