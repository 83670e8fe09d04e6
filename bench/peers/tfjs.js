// TensorFlow.js on its WebAssembly back end. Only the full package registers gradients.
import * as tf from '@tensorflow/tfjs';
import { getThreadsCount, setThreadsCount, setWasmPaths } from '@tensorflow/tfjs-backend-wasm';

export async function load(threads = 1) {
  if (globalThis.document)
    setWasmPaths('/bench/peers/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  tf.enableProdMode();
  // It uses at most half of the processors that it is told of.
  if (threads > 1) Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 * threads });
  setThreadsCount(threads);
  if (!(await tf.setBackend('wasm'))) throw new Error('The wasm back end did not start.');
  if (getThreadsCount() !== threads) throw new Error(`There are not ${threads} threads.`);
  return {
    api: tf,
    tensor: (data, shape) => tf.tensor(data, shape),
    read(tensor) {
      const data = tensor.dataSync();
      tensor.dispose();
      return data;
    },
    release: (tensor) => tensor.dispose(),
  };
}
