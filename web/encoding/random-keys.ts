// The randomness of stages.
import { ValueError } from '../errors.js';
import { Variable } from '../function/variable.js';
import { spellGiven } from '../nest/spelling.js';
import { fromTypedArray } from '../tensor/create.js';
import { random, type Tensor } from '../tensor/index.js';

export interface Seeded {
  /** Makes the sequence of draws repeatable. Without one, it starts from the host's entropy. */
  seed?: number;
}

/**
 * A function that gives a new key of `tj.random` at each call. Its state is a Variable, so it does
 * so within a traced function too. Each `stream` of one seed has its own keys.
 */
export function randomKeys(seed?: number, stream = 0): () => Tensor {
  if (seed !== undefined && !Number.isSafeInteger(seed)) {
    const message = `options.seed: expected a whole number, but got ${spellGiven(seed)}.`;
    throw new ValueError(message, 'options.seed');
  }
  const words =
    seed === undefined
      ? crypto.getRandomValues(new Uint32Array(2))
      : Uint32Array.of(Math.floor(seed / 2 ** 32) ^ (stream << 22), seed);
  const state = new Variable(fromTypedArray(words));
  return () => {
    const [next, key] = random.split(state.value);
    state.assign(next);
    return key;
  };
}
