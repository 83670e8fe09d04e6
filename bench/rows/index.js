// The benchmark's rows, by the names that the command line takes. A row has:
//   title, target, note?   the target is the wanted ratio to the fastest peer
//   inputs()               plain data, the same for every library
//   expected(inputs)       the list of arrays that one run must produce
//   reads?                 whether reading the results back is part of what is timed
//   once?                  whether to time only the first run of a fresh process
//   treejit, jax, tfjs, ort: (library, inputs) => run, for each library that can do the job
// `library` is what bench/libraries.js describes, and two more functions. `run` passes each tensor
// it makes to `finish(tensor)`, or another result to `report(result, toArray)`.
import { call, leaves, map } from './calls.js';
import { decoding, encoding, smallEncoding } from './encoding.js';
import { gelu, matmul, softmax, sumOfSquares } from './kernels.js';
import { likelihood } from './likelihood.js';
import { scan, whileLoop } from './loops.js';
import { laterRagged, ragged } from './streams.js';
import { sgd } from './training.js';

/** Rows that are not in the mean. Most have the rival `plain`, the same job in plain JavaScript. */
export const otherRows = {
  while: whileLoop,
  scan,
  encoding,
  decoding,
  'small-encoding': smallEncoding,
  'later-ragged': laterRagged,
};

export const rows = { call, leaves, map, gelu, softmax, matmul, ragged, sgd, likelihood };

/** The rows that are also timed on two threads. */
export const threadRows = { matmul, gelu, softmax, sumOfSquares, likelihood };

export const allRows = { ...rows, ...otherRows, ...threadRows };
