// Optional control over memory.
import { core } from '../core/index.js';
import { ValueError } from '../errors.js';
import { flattenNamed } from '../nest/structure.js';
import { heapUse } from './heap.js';
import { Tensor, tidying } from './tensor.js';

const kept = new WeakSet<Tensor>();

/** Exempts a tensor from every `tidy`. */
export function keep(tensor: Tensor): Tensor {
  if (!(tensor instanceof Tensor)) throw new ValueError('keep takes a tensor: keep(x).');
  kept.add(tensor);
  return tensor;
}

/** Runs `body`, then disposes the tensors that it made, but for those in the structure it gives. */
export function tidy<Result>(body: () => Result): Result {
  if (typeof body !== 'function') throw new ValueError('tidy takes a function: tidy(() => ...).');
  const outer = tidying.tensors;
  const made: Tensor[] = [];
  let returned: Tensor | Set<unknown> | undefined;
  tidying.tensors = made;
  try {
    const result = body();
    if (result instanceof Promise) {
      // It goes on with disposed tensors, and nobody else can handle its failure.
      result.catch(() => {});
      throw new ValueError(
        'tidy cannot wait for a promise. Tidy the synchronous parts, and await outside.',
      );
    }
    returned = result instanceof Tensor ? result : new Set(flattenNamed(result, 'result')[0]);
    return result;
  } finally {
    tidying.tensors = outer;
    for (const tensor of made) {
      if (returned instanceof Set ? returned.has(tensor) : returned === tensor) outer?.push(tensor);
      else if (!kept.has(tensor)) tensor.dispose();
    }
  }
}

export interface MemoryUse {
  /** The size of the WebAssembly memory, which never shrinks. */
  heapBytes: number;
  /** What tensors take of it now, including dropped ones that have not been evicted yet. */
  residentBytes: number;
  /** Past this, tensors that were not used lately move out to memory that JavaScript collects. */
  budgetBytes: number;
  /** Room for the intermediates of one call. */
  workspaceBytes: number;
  /** How much has been moved out so far, and how much of that was needed again. */
  spilledBytes: number;
  reloadedBytes: number;
}

/** How much of the WebAssembly memory is in use, and how much has been moved out of it. */
export function memory(): MemoryUse {
  return { heapBytes: core().memory.buffer.byteLength, ...heapUse() };
}
