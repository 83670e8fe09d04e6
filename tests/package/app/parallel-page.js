import * as tj from 'treejit';
import { mapToDevice, pmap, setThreads, workers } from 'treejit/parallel';
import { runExample } from './example.js';

async function run() {
  const threads = await setThreads(2);
  if (threads !== (crossOriginIsolated ? 2 : 1)) throw new Error(`There are ${threads} threads.`);
  const x = await mapToDevice(Float32Array.of(1, 2, 3), await workers(2));
  const total = (await pmap((shard) => shard.sum(), { combine: 'sum' })(x)).item();
  if (total !== 6) throw new Error(`The workers' total is ${total}.`);
  globalThis.outcome = runExample(tj);
}

void run();
