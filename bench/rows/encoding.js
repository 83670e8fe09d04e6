// Hadamard rotation, stochastic 4-bit quantization and bit packing, and their inverse.
import { decodePlainly, encodePlainly } from '../plain-encoding.js';
import { uniform } from '../reference.js';

// Results are random, so the check is whether they decode as closely as 4 bits should.
function isClose(decoded, x) {
  const error = x.reduce((sum, value, at) => sum + (decoded[at] - value) ** 2, 0);
  const energy = x.reduce((sum, value) => sum + value ** 2, 0);
  return [Number(Math.sqrt(error / energy) < 0.35)];
}

async function simpleEncoder(tj, length) {
  const { asSimpleEncoder, hadamardQuantization } = await import('treejit/encoding');
  return asSimpleEncoder(hadamardQuantization(4), tj.spec([length]));
}

const row = (title, length, target) => ({
  title,
  target,
  inputs: () => uniform(length, 1),
  expected: () => [[1]],
});

const encodingOf = (title, length, target) => ({
  ...row(title, length, target),
  async treejit({ api: tj, tensor, report }, data) {
    const [simple, x] = [await simpleEncoder(tj, length), tensor(data, [length])];
    const check = (payload) => isClose(simple.decode(payload).data(), data);
    return () => tj.tidy(() => void report(simple.encode(x)[0], check));
  },
  plain({ report }, x) {
    const scratch = new Float32Array(length);
    const check = (encoded) => isClose(decodePlainly(encoded, scratch), x);
    return () => report(encodePlainly(x, scratch), check);
  },
});

export const encoding = encodingOf('Hadamard 4-bit encoding of 2^20 floats', 2 ** 20, 3);
export const smallEncoding = encodingOf('Hadamard 4-bit encoding of 1,024 floats', 1024);

export const decoding = {
  ...row('Hadamard 4-bit decoding of 2^20 floats', 2 ** 20),
  async treejit({ api: tj, tensor, report }, data) {
    const simple = await simpleEncoder(tj, data.length);
    const [payload] = simple.encode(tensor(data, [data.length]));
    const check = (decoded) => isClose(decoded.data(), data);
    return () => tj.tidy(() => void report(simple.decode(payload), check));
  },
  plain({ report }, x) {
    const scratch = new Float32Array(x.length);
    const encoded = encodePlainly(x, scratch);
    return () => report(decodePlainly(encoded, scratch), (decoded) => isClose(decoded, x));
  },
};
