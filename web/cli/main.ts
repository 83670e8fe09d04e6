#!/usr/bin/env node
// The `treejit` command.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
// These keep the main entry in one chunk: see tools/build/one-chunk.js.
import '../core/bytes.js';
import '../index.js';
import { inspectCommand } from './inspect.js';
import { printable, showCommand } from './show.js';

const usage = `Usage: treejit inspect [FILE] [--port N] [--no-open]
       treejit show FILE

  inspect   Serves the browser inspector on 127.0.0.1, and opens it unless told --no-open.
  show      Prints a data file's structure, or a capture's cache report.

FILE is a capture, or a JSON, JSON Lines, safetensors, .npy or .npz file.`;

class UsageError extends Error {}

function parse() {
  const options = {
    port: { type: 'string' },
    'no-open': { type: 'boolean' },
    help: { type: 'boolean', short: 'h' },
    version: { type: 'boolean', short: 'v' },
  } as const;
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    throw new UsageError((error as Error).message);
  }
}

function portNumber(text = '0'): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new UsageError(`--port takes a number up to 65535, not "${text}".`);
}

async function run(): Promise<void> {
  const { values, positionals } = parse();
  const [command, file, ...extra] = positionals;
  if (values.help || command === 'help') return console.log(usage);
  if (values.version) {
    const manifest = readFileSync(new URL('../../package.json', import.meta.url), 'utf8');
    return console.log((JSON.parse(manifest) as { version: string }).version);
  }
  if (command !== 'inspect' && command !== 'show') {
    throw new UsageError(command ? `there is no command "${command}".` : 'choose a command.');
  }
  if (extra.length > 0) throw new UsageError(`${command} takes one file.`);
  if (command === 'inspect')
    return inspectCommand(file, portNumber(values.port), !values['no-open']);
  if (file === undefined) throw new UsageError('show needs a file.');
  return showCommand(file);
}

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  await run();
} catch (error) {
  console.error(`treejit: ${printable((error as Error).message)}`);
  if (error instanceof UsageError) console.error(`\n${usage}`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
}
