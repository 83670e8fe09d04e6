// Launch lists, made once for each trace and set of sizes, and replayed for each call.
import type { Binding } from '../function/binding.js';
import { Usage } from './buffers.js';
import type { Commands } from './commands.js';
import type { LaunchList, Program } from './compiler.js';
import { Pipelines, type Pipeline } from './pipelines.js';
import type { PooledBuffer } from './pool.js';

// The module's memory is not collected, so it holds only the latest programs.
const mostPrograms = 512;
const mostLaunchesEach = 8;
const headerWords = 4;

interface Compiled {
  readonly program: Program;
  /** By shader, as they are needed. */
  readonly pipelines: Pipeline[];
  /** By the values of the symbols. */
  readonly launches: Map<string, Launch>;
}

export class Launch {
  readonly #pipelines: readonly Pipeline[];
  readonly #uniforms: GPUBindGroup | undefined;

  constructor(
    readonly list: LaunchList,
    pipelines: readonly Pipeline[],
    device: GPUDevice,
    uniformLayout: GPUBindGroupLayout,
  ) {
    this.#pipelines = pipelines;
    if (list.dispatches.length === 0) return;
    const usage = Usage.Uniform | Usage.CopyTarget;
    const buffer = device.createBuffer({ size: list.uniforms.byteLength, usage });
    device.queue.writeBuffer(buffer, 0, list.uniforms);
    this.#uniforms = device.createBindGroup({
      layout: uniformLayout,
      entries: [{ binding: 0, resource: { buffer, size: list.uniformBindingBytes } }],
    });
  }

  encode(commands: Commands, buffers: readonly PooledBuffer[]): void {
    if (!this.#uniforms) return;
    const words = this.list.dispatches;
    const pass = commands.pass();
    let dispatches = 0;
    let workgroups = 0;
    for (let at = 0; at < words.length; dispatches++) {
      const { handle, storage } = this.#pipelines[words[at]!]!;
      pass.setPipeline(handle);
      pass.setBindGroup(0, storage.bind(buffers, words, at + headerWords));
      pass.setBindGroup(1, this.#uniforms, words, at + 1, 1);
      pass.dispatchWorkgroups(words[at + 2]!, words[at + 3]);
      workgroups += words[at + 2]! * words[at + 3]!;
      at += headerWords + storage.count;
    }
    commands.endCall(dispatches, workgroups);
  }
}

export class Launches {
  readonly #device: GPUDevice;
  readonly #compile: (planWords: readonly number[]) => Program;
  readonly #pipelines: Pipelines;
  /** By function and trace, oldest first. */
  readonly #compiled = new Map<string, Compiled>();
  readonly #byBinding = new WeakMap<Binding, Launch>();

  constructor(device: GPUDevice, compile: (planWords: readonly number[]) => Program) {
    this.#device = device;
    this.#compile = compile;
    this.#pipelines = new Pipelines(device);
  }

  /** Counts a call of the binding's function. */
  forCall(binding: Binding): Launch {
    const launch = this.#byBinding.get(binding) ?? this.#find(binding);
    binding.noteCall();
    return launch;
  }

  dispose(): void {
    for (const { program } of this.#compiled.values()) program.delete();
    this.#compiled.clear();
  }

  // An eager transform has a new binding for each call, of the same trace.
  #find(binding: Binding): Launch {
    const compiled = this.#compiledFor(binding);
    const symbols = binding.symbols();
    const launch = compiled.launches.get(symbols.join()) ?? this.#bind(compiled, symbols);
    this.#byBinding.set(binding, launch);
    return launch;
  }

  #bind({ program, pipelines, launches }: Compiled, symbols: readonly number[]): Launch {
    const list = program.bind(symbols);
    for (let at = 0; at < list.dispatches.length;) {
      const shader = list.dispatches[at]!;
      pipelines[shader] ??= this.#pipelines.of(program.shader(shader));
      at += headerWords + pipelines[shader].storage.count;
    }
    const launch = new Launch(list, pipelines, this.#device, this.#pipelines.uniformLayout);
    if (launches.size >= mostLaunchesEach) launches.clear();
    launches.set(symbols.join(), launch);
    return launch;
  }

  #compiledFor(binding: Binding): Compiled {
    const key = `${binding.cache.id} ${binding.record.number}`;
    const known = this.#compiled.get(key);
    if (known) return known;
    const program = this.#compile(binding.planWords());
    for (const [oldKey, oldest] of this.#compiled) {
      if (this.#compiled.size < mostPrograms) break;
      oldest.program.delete();
      this.#compiled.delete(oldKey);
    }
    const compiled = { program, pipelines: [], launches: new Map() };
    this.#compiled.set(key, compiled);
    return compiled;
  }
}
