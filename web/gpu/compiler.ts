// The C++ module with the WGSL back end: src/bindings/gpu. See src/backend/wgsl/launch_list.h.
import { instantiate } from '../core/index.js';
import { DeviceError } from '../errors.js';
import { embeddedBytes } from './embedded.js';
import { createCore } from './glue.js';

export interface Shader {
  readonly code: string;
  readonly readCount: number;
  readonly writeCount: number;
}

export interface Delivery {
  readonly callback: number;
  readonly offsets: Float64Array;
  readonly shapes: Float64Array;
}

export interface LaunchList {
  readonly bufferBytes: Float64Array;
  readonly uniforms: Uint32Array<ArrayBuffer>;
  readonly uniformBindingBytes: number;
  /** For each: the shader, its uniforms' offset, the grid's x and y, and a buffer per binding. */
  readonly dispatches: Uint32Array;
  readonly mailbox: number;
  readonly deliveries: readonly Delivery[];
}

export interface Program {
  shader(index: number): Shader;
  bind(symbols: readonly number[]): LaunchList;
  delete(): void;
}

export interface Compiler {
  readonly Program: new (
    planWords: readonly number[],
    adapterName: string,
    storageBuffers: number,
    bufferBytes: number,
  ) => Program;
}

let loading: Promise<Compiler> | undefined;

export function loadCompiler(): Promise<Compiler> {
  return (loading ??= WebAssembly.compile(embeddedBytes()).then(
    (module) => instantiate(createCore, module).embind as Compiler,
    (cause: unknown) => {
      throw new DeviceError(
        `webgpu: the shader compiler is WebAssembly, which this host refused (${String(cause)}). ` +
          "Under a content security policy, allow 'wasm-unsafe-eval'.",
        '',
        { cause },
      );
    },
  ));
}
