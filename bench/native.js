// The large rows on the native CPU path, through treejit-run, beside treejit's own WebAssembly.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as tj from 'treejit';
import { load, save } from 'treejit/io';
import { buildTargets } from '../tools/build/cmake.js';
import { capture } from '../tools/lib/process.js';
import { hosts } from './hosts.js';
import { checkResults } from './measure.js';
import { rows } from './rows/index.js';
import { figure, print, printHeadings, printLine, timeAllInTurns, times } from './table.js';

const keys = ['gelu', 'softmax', 'matmul', 'likelihood'];
const calls = 201;

/** The one jitted call that a row makes. */
function callOf(row, inputs) {
  let call;
  const jit = (body) => {
    const jitted = tj.jit(body);
    return (...args) => {
      call = { jitted, args };
      return jitted(...args);
    };
  };
  const tensor = (data, shape) => tj.tensor(data, { shape });
  row.treejit({ api: { ...tj, jit }, tensor, finish() {} }, inputs)();
  return call;
}

async function timeNatively(row, program, folder) {
  const inputs = row.inputs();
  const { jitted, args } = callOf(row, inputs);
  const [saved, input, output] = ['function', 'input', 'output'].map((name) => join(folder, name));
  writeFileSync(saved, jitted.concrete(...args).save());
  writeFileSync(input, await save(args));
  const flags = ['--device=cpu', '--threads=1', `--repeat=${calls}`];
  const printed = await capture(program, [saved, '--input', input, '--output', output, ...flags]);
  const results = tj.nest.leaves(await load(readFileSync(output))).map((result) => result.data());
  checkResults(results, row.expected(inputs));
  return Number(/calls: (\S+) ms/.exec(printed)[1]);
}

export async function reportNative() {
  const program = join(await buildTargets('native', ['treejit-run']), 'treejit-run');
  const host = await hosts.node26();
  const folder = mkdtempSync(join(tmpdir(), 'treejit-'));
  print(
    `\nMedian milliseconds on one thread, on ${host.title} and natively. Ratio: wasm / native.\n`,
  );
  printHeadings(['wasm', 'Native', 'Ratio', 'Target']);
  try {
    for (const key of keys) {
      const [wasm, native] = await timeAllInTurns([
        () => host.call('timeRow', 'treejit', key),
        () => timeNatively(rows[key], program, folder),
      ]);
      printLine(rows[key].title, [figure(wasm), figure(native), times(wasm / native), times(1)]);
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
