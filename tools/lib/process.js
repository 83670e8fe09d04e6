// Runs programs for the build scripts, and reports progress on standard error.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { delimiter, join } from 'node:path';
import { root } from './paths.js';

/** A failure whose message says it all, so that no stack trace is printed. */
export class Failure extends Error {}

export const jobCount = Number(process.env.TREEJIT_JOBS ?? availableParallelism());

/** The full path of the first of `names` that is on PATH, or undefined. */
export function findProgram(...names) {
  const folders = process.env.PATH.split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Resolves to `{ ok, output }`, whether the program succeeds or not. */
export function attempt(command, args, options = {}) {
  return new Promise((resolve, reject) => {
    const stdio = ['ignore', 'pipe', 'pipe'];
    const child = spawn(command, args, { cwd: root, stdio, ...options });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream?.setEncoding('utf8').on('data', (text) => (output += text));
    }
    child.on('error', (error) => reject(new Failure(`Cannot run ${command}: ${error.message}`)));
    child.on('close', (status) => resolve({ ok: status === 0, output }));
  });
}

/** Runs a program silently and resolves to its output, which is also shown if it fails. */
export async function capture(command, args, options) {
  const { ok, output } = await attempt(command, args, options);
  if (!ok) throw new Failure(`${output}Failed: ${[command, ...args].join(' ').slice(0, 200)}`);
  return output;
}

/** Runs a program in view. Its output goes to standard error, as `npm pack` owns the other. */
export function run(command, args, options) {
  return capture(command, args, { stdio: ['ignore', 2, 2], ...options });
}

/** Announces a piece of work, and says how long it took if that was noticeable. */
export async function step(title, work) {
  const start = performance.now();
  console.error(`==> ${title}`);
  try {
    return await work();
  } finally {
    const seconds = Math.round((performance.now() - start) / 1000);
    if (seconds >= 5) console.error(`    ${title}: ${seconds} s`);
  }
}

/** Like `items.map(work)`, with `jobCount` calls in flight. */
export async function mapInParallel(items, work) {
  const results = [];
  const pending = items.entries();
  const drain = async () => {
    for (const [index, item] of pending) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobCount }, drain));
  return results;
}

/** The body of a script: a Failure ends it with its message and status 1. */
export async function main(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(error.message);
    process.exitCode = 1;
  }
}
