// Workers as devices: starting them, waiting for them, and stopping them.
/// <reference lib="esnext.disposable" preserve="true" />
import { coreBytes } from '../core/bytes.js';
import { DeviceError, ValueError } from '../errors.js';
import { busyLinks, Link } from './link.js';
import type { WorkerMemoryUse } from './service.js';
import { checkCount } from './set-threads.js';

const ping = (link: Link) => link.request((service) => service.ping());

const abandoned = new FinalizationRegistry((links: readonly Link[]) => {
  for (const link of links) void Promise.allSettled([ping(link)]).then(() => link.close());
});

/** A group of workers, each with a heap of its own. They keep Node alive only while they work. */
export class Workers {
  /** @internal */
  readonly links: readonly Link[];

  /** @internal */
  constructor(links: readonly Link[]) {
    this.links = links;
    abandoned.register(this, links);
  }

  get [Symbol.toStringTag](): 'Workers' {
    return 'Workers';
  }

  get count(): number {
    return this.links.length;
  }

  /** For each worker. */
  memory(): Promise<WorkerMemoryUse[]> {
    return Promise.all(this.links.map((link) => link.request((service) => service.memory())));
  }

  /** Stops them at once. Calls that wait on them reject. */
  dispose(): void {
    for (const link of this.links) link.close();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

export function checkWorkers(place: string, devices: unknown): asserts devices is Workers {
  if (devices instanceof Workers) return;
  throw new ValueError(`${place}: expected the devices that \`await workers(n)\` gives.`);
}

/** Starts `count` workers. They need no shared memory, so any page can have them. */
export async function workers(count: number): Promise<Workers> {
  checkCount('workers', count);
  const [{ script }, core] = await Promise.all([
    import('script:service'),
    WebAssembly.compile(coreBytes()),
  ]);
  const links: Link[] = [];
  try {
    while (links.length < count) links.push(new Link(links.length, script));
    await Promise.all(links.map((link) => link.request((service) => service.start(core))));
  } catch (cause) {
    for (const link of links) link.close();
    throw new DeviceError(
      "workers: this host did not start a worker. A content security policy must allow 'worker-src " +
        "blob:', and a bundle for Node must leave treejit external.",
      '',
      { cause },
    );
  }
  return new Workers(links);
}

/**
 * Resolves once the workers, or without an argument all that there are, have finished everything
 * that was asked of them before. It rejects if one has stopped.
 */
export async function barrier(devices?: Workers): Promise<void> {
  if (devices !== undefined) checkWorkers('barrier', devices);
  await Promise.all(Array.from(devices?.links ?? busyLinks, ping));
}
