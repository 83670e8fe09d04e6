// Starts a Web Worker from the text of its script, so that no bundler has a file to find.

export interface Spawned {
  /** The parent's end. The script finds its own in a variable named `port`. */
  readonly port: Pick<MessagePort, 'postMessage' | 'addEventListener' | 'removeEventListener'>;
  /** Whether the worker keeps Node from exiting, which at first it does. */
  hold(isHeld: boolean): void;
  terminate(): void;
}

export function processorCount(): number {
  return navigator.hardwareConcurrency;
}

/** Calls `onDeath` if the worker fails to start or stops, or throws at once. */
export function spawn(script: string, onDeath: (reason: string) => void): Spawned {
  const blob = new Blob(['const port = self;', script], { type: 'text/javascript' });
  const url = URL.createObjectURL(blob);
  const worker = new Worker(url, { name: 'treejit' });
  worker.addEventListener('error', (event) => {
    event.preventDefault();
    onDeath(event.message ?? 'it could not start');
  });
  return {
    port: worker,
    hold() {},
    terminate() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
