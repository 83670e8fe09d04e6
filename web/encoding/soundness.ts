// Finds NaN and infinities, and the part of a payload that causes them.
import { FormatError, TreejitError } from '../errors.js';
import { isInexact } from '../tensor/dtype.js';
import { hasElements } from '../tensor/tensor.js';
import type { Tensor } from '../tensor/index.js';
import type { Watcher } from './encoder.js';

/** A scalar that is 0 if all elements are finite, and else NaN. Null if there are no floats. */
export function probe(tensors: readonly Tensor[]): Tensor | null {
  const sums = tensors
    .filter(({ dtype }) => isInexact(dtype))
    .map((x) => (x.dtype.endsWith('16') ? x.astype('float32') : x))
    .map((x) => x.sub(x).sum().abs());
  return sums.length > 0 ? sums.reduce((total, sum) => total.add(sum)) : null;
}

/** Within a caller's trace nothing can be read, and the NaN goes on to the results instead. */
export function isClean(probed: Tensor | null): boolean {
  if (probed === null || !hasElements(probed)) return true;
  const value = probed.item();
  probed.dispose();
  return value === 0;
}

export const isFinite = (x: Tensor) => isClean(probe([x]));

export function refusePayload(path: string, fault: string, cause?: Error): never {
  throw new FormatError(`${path}: ${fault} Drop this payload.`, path, cause && { cause });
}

/** Refuses the first stage to fail. `pathOf` spells the payload's entries under some keys. */
export function blaming(pathOf: (keys: string[]) => string): Watcher {
  return (keys, outputs, decode) => {
    let decoded;
    try {
      decoded = decode();
    } catch (error) {
      if (!(error instanceof TreejitError)) throw error;
      const isNamed = Object.hasOwn(outputs, error.path);
      const fault = isNamed ? error.message.slice(error.path.length + 2) : error.message;
      refusePayload(pathOf(isNamed ? [...keys, error.path] : keys), fault, error);
    }
    if (isFinite(decoded)) return decoded;
    return refusePayload(pathOf(keys), 'this decodes to NaN or infinity.');
  };
}
