// jax-js on its WebGPU back end.
import * as jax from '@jax-js/jax';

export async function load() {
  await jax.init('webgpu');
  jax.defaultDevice('webgpu');
  const pending = [];
  return {
    api: jax,
    tensor: (data, shape) => jax.numpy.array(data, { shape, dtype: 'float32' }),
    read: (tensor) => tensor.data(),
    release(tensor) {
      pending.push(tensor.blockUntilReady().then(() => tensor.dispose()));
    },
    async idle() {
      if (pending.length === 0) return;
      await Promise.all(pending.splice(0));
      // `blockUntilReady` reads no bytes, so it need not have waited for the device.
      await jax.getWebGPUDevice().queue.onSubmittedWorkDone();
    },
  };
}
