// The checks of the conformance table, for any device.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as tj from 'treejit';
import {
  assertElements,
  cases,
  elementsOf,
  inSingle,
  isComplex,
  isDouble,
  isInexact,
  tensorOf,
} from './cases.js';

/**
 * A device, as the checks see it. `place` moves a tensor there. With `hasDouble` false, cases run
 * in 32-bit floats only; `accepts(row)` may leave some out, and `skipsTransforms(row)` may check
 * only their values.
 */
export const cpu = { place: (tensor) => tensor, hasDouble: true, accepts: () => true };

const toleranceOf = (dtype, exact) => (isDouble(dtype) ? (exact ? 1e-15 : 1e-11) : 4e-6);
const sameTypes = (stored) => stored;

async function checkRuns(row, device, apply, convert, mode) {
  for (const { n, inputs, outputs } of row.runs) {
    const args = [
      inputs.map((stored) => device.place(tensorOf(convert(stored)))),
      device.place(tj.zeros([n])),
    ];
    if (!outputs) {
      assert.throws(() => apply(...args), tj.ShapeError, `${mode}, n = ${n}`);
      continue;
    }
    const results = apply(...args);
    assert.equal(results.length, outputs.length);
    for (const [index, result] of results.entries()) {
      const [dtype, shape, elements] = convert(outputs[index]);
      const label = `${mode}, n = ${n}, result ${index}`;
      assert.deepEqual([result.dtype, [...result.shape]], [dtype, shape], label);
      await assertElements(result, elements, {
        tolerance: toleranceOf(dtype, row.exact),
        exact: row.exact,
        label,
      });
    }
  }
}

/** Whether the case means the same in 32-bit floats. */
function hasSingleForm({ exact, args, runs }) {
  const asksForDouble = /float64|complex128/.test(JSON.stringify(args));
  const mixesInt64 = runs[0].inputs.some(([dtype]) => dtype === 'int64');
  return !exact && !asksForDouble && !mixesInt64;
}

const usesDouble = ({ runs: [{ inputs, outputs }] }) =>
  [...inputs, ...outputs].some(([dtype]) => isDouble(dtype));

/** Traces with no example of n at hand. */
async function checkFromSpecs(row) {
  const [first, second] = row.runs;
  const specs = first.inputs.map(([dtype, shape], index) => {
    const isFixed = (size, axis) => size === second.inputs[index][1][axis];
    return tj.spec(
      shape.map((size, axis) => (isFixed(size, axis) ? size : 'n')),
      dtype,
    );
  });

  const jitted = tj.jit(row.body());
  await checkRuns(row, cpu, jitted.concrete(specs, tj.spec(['n'])), sameTypes, 'traced from specs');
  assert.equal(jitted.stats().traces, 1, jitted.explain());
}

async function checkValues(row, device) {
  if (usesDouble(row) && hasSingleForm(row)) {
    await checkRuns(row, device, tj.jit(row.body()), inSingle, 'in 32 bits');
  }
  if (usesDouble(row) && !device.hasDouble) return;
  await checkRuns(row, device, row.body(), sameTypes, 'eager');
  const symbolic = tj.jit(row.body(), { dynamic: 'batch' });
  await checkRuns(row, device, symbolic, sameTypes, 'with symbolic sizes');
  // Only axis 0 is symbolic from the start.
  const trailingSizes = new Set(
    row.runs.map(({ inputs }) => inputs.map(([, shape]) => shape.slice(1)).join(';')),
  );
  const traces = Math.min(trailingSizes.size, 2);
  if (!row.guarded) assert.equal(symbolic.stats().traces, traces, symbolic.explain());
  if (device !== cpu) return;
  if (row.runs.length > 1 && !row.guarded) await checkFromSpecs(row);
  await checkRuns(row, device, tj.jit(row.body(), { compile: false }), sameTypes, 'interpreted');
}

/** The same as `weights` in generate.py. */
function weights(like, phase) {
  const parts = isComplex(like.dtype) ? [Math.cos, Math.sin] : [Math.cos];
  const angles = Array.from({ length: like.size }, (_, index) => index + phase);
  return tensorOf([
    like.dtype,
    like.shape,
    angles.flatMap((angle) => parts.map((part) => part(angle))),
  ]);
}

const weightedSum = (tensors, phase) =>
  tensors
    .map((each) => each.mul(weights(each, phase)).real().sum())
    .reduce((total, each) => total.add(each));

async function checkDerivatives(row, device) {
  if (!device.hasDouble && !hasSingleForm(row)) return;
  const { n, inputs } = row.runs[0];
  const tensors = inputs.map((stored) =>
    device.place(tensorOf(device.hasDouble ? stored : inSingle(stored))),
  );
  const varied = tensors.filter(({ dtype }) => isInexact(dtype));
  const loss = (values) => {
    const operands = tensors.map((tensor) => values[varied.indexOf(tensor)] ?? tensor);
    return weightedSum(
      row
        .body()(operands, tj.zeros([n]))
        .map((each) => each.mul(each.add(1))),
      1,
    );
  };
  const slope = (values) => weightedSum(tj.grad(loss)(values), 2);
  const forward = (values) => tj.jvp(loss, [values], [values.map((each) => weights(each, 2))])[1];
  const all = (values) => ({
    first: tj.grad(loss)(values),
    second: tj.grad(slope)(values),
    secondOverForward: tj.grad(forward)(values),
  });
  const found = tj.jit(all)(varied);
  for (const [name, results] of Object.entries(found)) {
    const tolerance = device.hasDouble ? (name === 'first' ? 1e-9 : 1e-7) : 2e-3;
    for (const [index, result] of results.entries()) {
      const label = `${name} derivative by operand ${index}`;
      assert.deepEqual(
        [result.dtype, result.shape],
        [varied[index].dtype, varied[index].shape],
        label,
      );
      await assertElements(result, row[name === 'first' ? name : 'second'][index], {
        tolerance,
        label,
      });
    }
  }
}

/** Maps all the operands, and then each alone, and compares with one call for each element. */
async function checkBatching(row, device) {
  if (usesDouble(row) && !device.hasDouble && !hasSingleForm(row)) return;
  const { n, inputs } = row.runs[0];
  const tensors = inputs.map((stored) =>
    device.place(tensorOf(device.hasDouble ? stored : inSingle(stored))),
  );
  const apply = (...operands) => row.body()(operands, tj.zeros([n]));
  const choices = [tensors.map(() => 0)];
  if (tensors.length > 1)
    choices.push(
      ...tensors.map((_, chosen) => tensors.map((__, at) => (at === chosen ? 0 : null))),
    );
  for (const inAxes of choices) {
    const compare = tj.jit((firsts) => {
      const seconds = firsts.map((each, at) => (inAxes[at] === null ? each : each.flip()));
      const batches = firsts.map((each, at) =>
        inAxes[at] === null ? each : tj.stack([each, seconds[at]]),
      );
      const [one, other] = [apply(...firsts), apply(...seconds)];
      return tj
        .vmap(apply, { inAxes })(...batches)
        .map((mapped, at) => [mapped, tj.stack([one[at], other[at]])]);
    });
    for (const [mapped, looped] of compare(tensors)) {
      const label = `vmap over ${JSON.stringify(inAxes)}`;
      assert.deepEqual([mapped.dtype, mapped.shape], [looped.dtype, looped.shape], label);
      await assertElements(mapped, await elementsOf(looped), {
        tolerance: toleranceOf(looped.dtype),
        label,
      });
    }
  }
}

/** Adds a test for each case that the device accepts. */
export function testConformance(device) {
  for (const row of cases.filter(device.accepts)) {
    test(row.name, async () => {
      await checkValues(row, device);
      if (device.skipsTransforms?.(row)) return;
      if (row.first) await checkDerivatives(row, device);
      if (row.runs[0].inputs.length > 0) await checkBatching(row, device);
    });
  }
}
