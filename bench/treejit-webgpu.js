// The checkout's build of treejit on WebGPU.
import * as tj from 'treejit';

export async function load() {
  const gpu = await tj.webgpu();
  let isBusy = false;
  return {
    api: tj,
    tensor: (data, shape) => tj.tensor(data, { shape }).to(gpu),
    read(tensor) {
      const reading = tensor.read();
      tensor.dispose();
      return reading;
    },
    release(tensor) {
      isBusy = true;
      tensor.dispose();
    },
    async idle() {
      if (isBusy) await gpu.finish();
      isBusy = false;
    },
  };
}
