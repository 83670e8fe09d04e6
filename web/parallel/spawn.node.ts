// Starts a worker thread from the text of its script; spawn.ts has the contract.
import type { Spawned } from './spawn.js';

// Built-in modules load at first use, as importing them would slow the start of every program.
export function processorCount(): number {
  return process.getBuiltinModule('node:os').availableParallelism();
}

export function spawn(script: string, onDeath: (reason: string) => void): Spawned {
  const { Worker, MessageChannel } = process.getBuiltinModule('node:worker_threads');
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
