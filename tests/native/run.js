// Runs the sanitized treejit-run on a function and arguments from this process.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as tj from 'treejit';
import { load, save } from 'treejit/io';
import { buildFolder } from '../../tools/lib/paths.js';
import { saved } from '../fixtures/command.js';

export const program = join(buildFolder, 'sanitized/treejit-run');

/** `launcher` goes before the program, and `inputs` are paths in place of `args`. */
export async function runNatively(bytes, args, options = {}) {
  const { flags = [], launcher = [], env = {}, output = 'out.safetensors' } = options;
  const inputs = options.inputs ?? [saved('in.safetensors', await save(args))];
  const target = saved(output, '');
  rmSync(target);
  const [command, ...rest] = [
    ...launcher,
    program,
    saved('saved.function', bytes),
    ...inputs.flatMap((input) => ['--input', input]),
    '--output',
    target,
    ...flags,
  ];
  const { status, stderr } = spawnSync(command, rest, {
    encoding: 'utf8',
    timeout: 60_000,
    env: { ...process.env, ...env },
  });
  return { status, stderr, results: status === 0 ? await load(readFileSync(target)) : undefined };
}

/** `tolerance` is relative to each tensor's largest element. */
export function assertClose({ status, stderr, results }, expected, tolerance) {
  assert.equal(status, 0, stderr);
  const compare = (path, wanted, actual) => {
    if (!(wanted instanceof tj.Tensor)) return assert.equal(actual, wanted);
    assert.deepEqual([actual.dtype, actual.shape], [wanted.dtype, wanted.shape], `${path}`);
    const [values, others] = [wanted, actual].map((tensor) => Array.from(tensor.data(), Number));
    const scale = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    return values.forEach((value, at) => {
      const message = `${path}[${at}] is ${others[at]}, not ${value}`;
      assert.ok(Math.abs(others[at] - value) <= tolerance * scale, message);
    });
  };
  tj.nest.mapWithPath(compare, expected, results);
}
