// Runs treejit-viewer on a virtual display of its own, with real keys and clicks.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildFolder } from '../../tools/lib/paths.js';
import { screenOf } from '../fixtures/scenarios.js';

export const viewerProgram = join(buildFolder, 'sanitized/treejit-viewer');
const keyNames = { ArrowUp: 'Up', ArrowDown: 'Down', Enter: 'Return' };

async function startDisplay() {
  const args = ['-displayfd', '1', '-screen', '0', '1180x740x24', '-nolisten', 'tcp', '-noreset'];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const [number] = await once(server.stdout, 'data');
  return { server, name: `:${String(number).trim()}` };
}

/** Calls `use` with the screen of a viewer that was given these arguments, and with `run`. */
export async function withViewer(args, use) {
  const display = await startDisplay();
  const env = { ...process.env, DISPLAY: display.name, XDG_SESSION_TYPE: 'x11' };
  const run = async (command, ...rest) =>
    (await promisify(execFile)(command, rest.map(String), { env })).stdout;
  const viewer = spawn(viewerProgram, ['--transcript', ...args], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let printed = '';
  viewer.stdout.setEncoding('utf8').on('data', (text) => (printed += text));

  const driver = {
    read() {
      if (viewer.exitCode !== null || viewer.signalCode) throw new Error('The viewer has stopped.');
      const lines = (printed.split('\n\n').at(-2) ?? '').matchAll(/(.*?)\t(.*?)\t(.*)/g);
      return Array.from(lines, ([, x, y, text]) => ({ text, x: Number(x), y: Number(y) }));
    },
    hover: (x, y) => run('xdotool', 'mousemove', x, y),
    click: (x, y) => run('xdotool', 'mousemove', x, y, 'click', 1),
    type: (text) => run('xdotool', 'type', text),
    press: (key) => run('xdotool', 'key', keyNames[key] ?? key),
    clipboard: () => run('xclip', '-out', '-selection', 'clipboard'),
  };
  try {
    await use(screenOf(driver), run);
  } finally {
    viewer.kill();
    display.server.kill();
  }
}
