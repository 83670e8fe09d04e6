// The checkout's build of treejit, behind the same four names as the peers.
import * as tj from 'treejit';

export async function load(threads) {
  // The start-up row names no number, and times the main entry alone.
  if (threads && (await (await import('treejit/parallel')).setThreads(threads)) !== threads) {
    throw new Error(`There are not ${threads} threads.`);
  }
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
