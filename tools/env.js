// node tools/env.js COMMAND...           runs a command with the toolchain on PATH
import { spawnSync } from 'node:child_process';
import { Failure, main } from './lib/process.js';
import { activateToolchain } from './lib/toolchain.js';

await main(async () => {
  const [command, ...args] = process.argv.slice(2);
  if (command === undefined) throw new Failure('Usage: node tools/env.js COMMAND...');
  await activateToolchain();
  const { status, error } = spawnSync(command, args, { stdio: 'inherit' });
  if (error) throw new Failure(`Cannot run ${command}: ${error.message}`);
  process.exitCode = status ?? 1;
});
