// The checkout's build of treejit, behind the same four names as the peers.
import * as tj from 'treejit';

export function load() {
  return {
    api: tj,
    tensor: (data, shape) => tj.tensor(data, { shape }),
    read(tensor) {
      const data = tensor.data();
      tensor.dispose();
      return data;
    },
    release: (tensor) => tensor.dispose(),
  };
}
