// jax-js on its WebAssembly back end.
import * as jax from '@jax-js/jax';

export async function load(threads = 1) {
  // It has no setting: in an isolated page it starts a worker for each processor.
  if (globalThis.crossOriginIsolated) {
    Object.defineProperty(navigator, 'hardwareConcurrency', { value: threads });
  }
  await jax.init('wasm');
  jax.defaultDevice('wasm');
  return {
    api: jax,
    tensor: (data, shape) =>
      jax.numpy.array(data, { shape, dtype: data instanceof Float64Array ? 'float64' : 'float32' }),
    read: (tensor) => tensor.dataSync(),
    // It computes nothing until asked.
    release: async (tensor) => (await tensor.blockUntilReady()).dispose(),
  };
}
