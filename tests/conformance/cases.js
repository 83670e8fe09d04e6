// The conformance table as generator/generate.py works it out, and what it takes to run a case.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as tj from 'treejit';

const table = JSON.parse(readFileSync(new URL('../fixtures/conformance.json', import.meta.url)));
const singleOf = { float64: 'float32', complex128: 'complex64' };

export const isComplex = (dtype) => dtype.startsWith('complex');
export const isInexact = (dtype) => /float|complex/.test(dtype);
export const isDouble = (dtype) => dtype in singleOf;
/** A stored tensor, or an expected one, in 32-bit floats. */
export const inSingle = ([dtype, ...rest]) => [singleOf[dtype] ?? dtype, ...rest];

/** The tensor of a stored `[dtype, shape, elements]`. */
export function tensorOf([dtype, shape, elements]) {
  if (dtype.endsWith('int64')) {
    const Elements = dtype === 'int64' ? BigInt64Array : BigUint64Array;
    return tj.tensor(Elements.from(elements, BigInt), { shape });
  }
  const numbers = Float64Array.from(elements, Number);
  if (!isComplex(dtype)) return tj.tensor(numbers, { shape }).astype(dtype);
  const part = (odd) =>
    tj.tensor(
      numbers.filter((_, index) => index % 2 === odd),
      { shape },
    );
  return tj.complex(part(0), part(1)).astype(dtype);
}

function describe(item, inputs) {
  if (Array.isArray(item)) return `[${item.map((each) => describe(each, inputs)).join(', ')}]`;
  if (item?.size) return 'n';
  if (item?.tensor === undefined) return JSON.stringify(item);
  const [dtype, shape] = inputs[item.tensor];
  return `${dtype}[${shape}]`;
}

function prepare(stored) {
  const runs = stored.runs.map((run) => ({
    ...run,
    inputs: run.inputs.map((index) => table.tensors[index]),
  }));
  const op = stored.op.split('.').reduce((space, name) => space[name], tj);
  return {
    ...stored,
    runs,
    name: `${stored.op}(${describe(stored.args, runs[0].inputs).slice(1, -1)})`,
    /** A new function from the case's tensors to a list of results. `ruler` has length n. */
    body: () => (tensors, ruler) => {
      const fill = (item) => {
        if (Array.isArray(item)) return item.map(fill);
        if (item?.size) return ruler.dim(0);
        return item?.tensor === undefined ? item : tensors[item.tensor];
      };
      return [op(...stored.args.map(fill))].flat();
    },
  };
}

export const cases = table.cases.map(prepare);

/** The elements of a tensor on any device, as `tensorOf` takes them. */
export async function elementsOf(tensor) {
  const isHalf = tensor.dtype.endsWith('float16');
  return Array.from(await (isHalf ? tensor.astype('float32') : tensor).read());
}

/**
 * Floats may differ by `tolerance` times the expected value, and unless `exact` by as much times
 * the typical one, which allows for cancellation. With `exact`, the signs of zeros count.
 */
export async function assertElements(tensor, expected, { tolerance, exact, label }) {
  const actual = await elementsOf(tensor);
  if (!isInexact(tensor.dtype)) {
    assert.deepEqual(actual.map(String), expected.map(String), label);
    return;
  }
  const wanted = expected.map(Number);
  const floor = exact
    ? 0
    : Math.min(100, Math.max(1, ...wanted.filter(Number.isFinite).map(Math.abs)));
  const isClose = (value, index) => {
    const target = wanted[index];
    if (!Number.isFinite(target) || (exact && target === 0)) return Object.is(value, target);
    return Math.abs(value - target) <= tolerance * (Math.abs(target) + floor);
  };
  assert.equal(actual.length, wanted.length, label);
  const wrong = actual.findIndex((value, index) => !isClose(value, index));
  const show = (value) => (Object.is(value, -0) ? '-0' : value);
  assert.equal(
    wrong,
    -1,
    `${label}: element ${wrong} is ${show(actual[wrong])}, not ${show(wanted[wrong])}`,
  );
}
