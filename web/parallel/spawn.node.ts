// Starts a worker thread from the text of its script; spawn.ts has the contract.
import { createRequire } from 'node:module';
import type { Spawned } from './spawn.js';

// Importing these would slow the start of programs that never want a thread.
function builtIn<Module>(name: string): Module {
  return createRequire(import.meta.url)(name) as Module;
}

export function processorCount(): number {
  return builtIn<typeof import('node:os')>('node:os').availableParallelism();
}

export function spawn(script: string, onDeath: (reason: string) => void): Spawned {
  const { Worker, MessageChannel } =
    builtIn<typeof import('node:worker_threads')>('node:worker_threads');
  // A port has the interface of the web, which a Worker lacks.
  const { port1: port, port2: far } = new MessageChannel();
  const worker = new Worker(`const port = require('node:worker_threads').workerData;${script}`, {
    eval: true,
    workerData: far,
    transferList: [far],
    // The parent's loaders and preloaded scripts are not for it.
    execArgv: [],
    env: {},
  });
  worker.on('error', (error) => onDeath(String(error)));
  worker.on('exit', (code) => onDeath(`it exited with code ${code}`));
  return {
    port: port as unknown as Spawned['port'],
    hold(isHeld) {
      port.unref();
      if (isHeld) worker.ref();
      else worker.unref();
    },
    terminate: () => void worker.terminate(),
  };
}
