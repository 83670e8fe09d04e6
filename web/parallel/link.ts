// The parent's side of one worker of service.ts. Every request settles, whatever befalls the worker.
import { wrap, type Endpoint, type Remote } from 'comlink';
import { DeviceError, LimitError, ShapeError, ValueError } from '../errors.js';
import type { Service } from './service.js';
import { spawn, type Spawned } from './spawn.js';

// What a function that has been traced can still throw.
const errorClasses = new Map(Object.entries({ LimitError, ShapeError, ValueError }));

let lastId = 0;

/** For a shard or a function. */
export const newId = (): number => ++lastId;

/** The links that have a request on its way. */
export const busyLinks = new Set<Link>();

export class Link {
  readonly #name: string;
  readonly #worker: Spawned;
  readonly #service: Remote<Service>;
  readonly #waiting = new Set<(error: Error) => void>();
  /** Why it takes no more requests. */
  #end: string | undefined;

  constructor(index: number, script: string) {
    this.#name = `Worker ${index}`;
    this.#worker = spawn(script, (reason) =>
      this.close(
        `has stopped (${reason}). Its shards are lost: start new workers and map the data again.`,
      ),
    );
    this.#service = wrap<Service>(this.#worker.port as Endpoint);
    this.#worker.hold(false);
  }

  /** `send` is called at once, so requests keep their order. */
  request<Answer>(send: (service: Remote<Service>) => Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.#end) throw new DeviceError(this.#end);
      const answer = send(this.#service);
      this.#waiting.add(reject);
      this.#noteWaiting();
      const settle =
        <Outcome>(use: (outcome: Outcome) => void) =>
        (outcome: Outcome) => {
          this.#waiting.delete(reject);
          this.#noteWaiting();
          use(outcome);
        };
      answer.then(
        settle(resolve),
        settle((error: Error) => reject(this.#revive(error))),
      );
    });
  }

  /** A worker that has stopped holds nothing, so this cannot fail. */
  release(id: number): void {
    this.request((service) => service.release(id)).catch(() => {});
  }

  /** `state` completes a sentence about the worker. */
  close(state = 'was disposed, and its shards with it.'): void {
    if (this.#end) return;
    this.#end = `${this.#name} ${state}`;
    for (const reject of this.#waiting) reject(new DeviceError(this.#end));
    this.#waiting.clear();
    this.#noteWaiting();
    this.#worker.terminate();
  }

  #noteWaiting(): void {
    const isBusy = this.#waiting.size > 0;
    if (isBusy) busyLinks.add(this);
    else busyLinks.delete(this);
    this.#worker.hold(isBusy);
  }

  /** An error arrives with its name, but without its class. */
  #revive(error: Error): Error {
    const Class = errorClasses.get(error.name) ?? DeviceError;
    return new Class(`${this.#name}: ${error.message}`, '', { cause: error });
  }
}
