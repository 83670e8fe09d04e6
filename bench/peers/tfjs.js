// TensorFlow.js on its WebAssembly back end. Only the full package registers gradients.
import * as tf from '@tensorflow/tfjs';
import { setThreadsCount, setWasmPaths } from '@tensorflow/tfjs-backend-wasm';

export async function load() {
  if (globalThis.document)
    setWasmPaths('/bench/peers/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
  tf.enableProdMode();
  setThreadsCount(1);
  if (!(await tf.setBackend('wasm'))) throw new Error('The wasm back end did not start.');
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
