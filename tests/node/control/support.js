// Shared by the tests of control flow and datasets.
import * as tj from 'treejit';

export const plain = (tree) =>
  tj.nest.map((leaf) => (leaf instanceof tj.Tensor ? leaf.toArray() : leaf), tree);
export const dtypes = (tree) => tj.nest.map((leaf) => leaf.dtype, tree);
export const int32 = (data) => tj.tensor(data, { dtype: 'int32' });
export const float64 = (data) => tj.tensor(data, { dtype: 'float64' });

/** The function as it is, compiled, and interpreted with symbolic sizes. */
export const forms = (f) => [f, tj.jit(f), tj.jit(f, { compile: false, dynamic: 'batch' })];

/** The lines that `run` prints. */
export function printed(run) {
  const lines = [];
  const { log } = console;
  console.log = (line) => void lines.push(line);
  try {
    run();
  } finally {
    console.log = log;
  }
  return lines;
}
