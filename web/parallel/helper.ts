// The script of a pool's thread. It has its own instance of the core, table and stack on the
// caller's memory, and runs chunks of kernels. It leaves its loop only to read a message.
import { bellOf, Cell, changesSoon, Chunk, take } from './board.js';
import type { KernelsMessage, RunChunk, StartMessage } from './board.js';
import { withoutInitialization } from './strip.js';

declare const port: MessagePort;

interface CoreExports {
  __indirect_function_table: WebAssembly.Table;
  _emscripten_stack_restore(top: number): void;
  runChunk: RunChunk;
}

// Jobs come in bursts. A scheduler may also keep a thread that mostly sleeps on its waker's core.
const awakeMilliseconds = 1;

function refuse(): never {
  throw new Error('A kernel left the core.');
}

class Helper {
  readonly #thread: number;
  readonly #board: Int32Array;
  readonly #memory: WebAssembly.Memory;
  readonly #core: CoreExports;
  #version = 0;

  constructor({ thread, board, memory, coreBytes }: StartMessage) {
    [this.#thread, this.#board, this.#memory] = [thread, board, memory];
    const module = new WebAssembly.Module(withoutInitialization(coreBytes));
    const imports: WebAssembly.Imports = {};
    for (const { module: group, name, kind } of WebAssembly.Module.imports(module)) {
      (imports[group] ??= {})[name] = kind === 'memory' ? memory : refuse;
    }
    this.#core = new WebAssembly.Instance(module, imports).exports as unknown as CoreExports;
  }

  install(changes: KernelsMessage): void {
    const table = this.#core['__indirect_function_table'];
    const instances = new Map<WebAssembly.Module, WebAssembly.Instance>();
    for (const [slot, [module, index] = []] of changes) {
      if (slot >= table.length) table.grow(slot + 1 - table.length);
      if (module && !instances.has(module)) {
        instances.set(module, new WebAssembly.Instance(module, { core: { memory: this.#memory } }));
      }
      table.set(slot, module ? instances.get(module)!.exports[index!] : null);
    }
    this.#version++;
  }

  serve(): void {
    const [board, bell] = [this.#board, bellOf(this.#thread)];
    for (;;) {
      const rings = Atomics.load(board, bell);
      if (!this.#isCurrent()) return;
      this.#help();
      const bedtime = performance.now() + awakeMilliseconds;
      while (!changesSoon(board, bell, rings)) {
        if (performance.now() > bedtime) Atomics.wait(board, bell, rings);
      }
    }
  }

  #isCurrent(): boolean {
    return Atomics.load(this.#board, Cell.Version) === this.#version;
  }

  #help(): void {
    const [board, thread] = [this.#board, this.#thread];
    const count = board[Cell.ChunkCount]!;
    // Each thread starts in a stretch of its own, whose data its cache may hold from the last job.
    const first = Math.floor((thread * count) / board[Cell.ThreadCount]!);
    for (let step = 0; step < count; step++) {
      const chunk = (first + step) % count;
      if (!take(board, chunk)) continue;
      let state = Chunk.Open;
      try {
        if (!this.#isCurrent() || thread >= board[Cell.ThreadCount]!) return;
        this.#core['_emscripten_stack_restore'](
          board[Cell.Rooms]! + thread * board[Cell.RoomBytes]!,
        );
        this.#core.runChunk(board[Cell.Job]!, chunk, thread);
        state = Chunk.Done;
      } finally {
        Atomics.store(board, Cell.Chunks + chunk, state);
        Atomics.notify(board, Cell.Chunks + chunk);
      }
    }
  }
}

let helper: Helper | undefined;

port.addEventListener('message', ({ data }) => {
  if (helper) {
    helper.install(data as KernelsMessage);
    helper.serve();
  } else {
    helper = new Helper(data as StartMessage);
    port.postMessage('ready');
  }
});
