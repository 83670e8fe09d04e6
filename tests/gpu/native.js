// A stand-in device that has native_worker.cpp run each call on wgpu-native, so that the JavaScript
// suites test that host too. It implements the internal interface of web/tensor/device.ts.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { buildTargets } from '../../tools/build/cmake.js';
import { tj } from './treejit.js';

// 16-bit floats have no typed array, so every dtype crosses as a uint8 view of the same storage.
const viewAs = (type, { storage, offset }) => new tj.Tensor(type, storage, offset);
const bytesOf = (tensor) =>
  viewAs(tj.tensor(new Uint8Array(tensor.type.bytes)).type, tensor).data();

class NativeGpu {
  name = 'wgpu-native';
  #worker;
  #exit;
  #lastCall = Promise.resolve();

  constructor(worker) {
    this.#worker = worker;
    this.#exit = once(worker, 'exit');
  }

  async close() {
    this.#worker.stdin.end();
    assert.deepEqual(await this.#exit, [0, null]);
  }

  #tensor(type, bytes) {
    return new tj.Tensor(type, { device: this, bytes, retain() {}, release() {} }, 0);
  }

  receive(tensor) {
    return tensor.device ? tensor : this.#tensor(tensor.type, bytesOf(tensor));
  }

  async download({ storage, type }) {
    return viewAs(type, tj.tensor(Uint8Array.from(await storage.bytes)));
  }

  run(binding, inputs) {
    const [plan, symbols] = [binding.planWords(), binding.symbols()];
    const words = Uint32Array.from([plan.length, ...plan, symbols.length, ...symbols]);
    const buffers = inputs.map((input) => this.receive(input).storage.bytes);
    this.#enqueue(async () => {
      for (const bytes of [new Uint8Array(words.buffer), ...buffers.slice(0, inputs.length)]) {
        this.#worker.stdin.write(await bytes);
      }
    });
    return binding.resultTypes.map((type, index) => {
      const source = binding.sources[index];
      return this.#tensor(type, (buffers[source] ??= this.#enqueue(() => this.#read(type.bytes))));
    });
  }

  #enqueue(work) {
    return (this.#lastCall = this.#lastCall.then(work));
  }

  async #read(count) {
    const { stdout } = this.#worker;
    let bytes = count === 0 ? new Uint8Array() : stdout.read(count);
    for (; bytes === null; bytes = stdout.read(count)) {
      const stopped = this.#exit.then(() => assert.fail('The worker stopped.'));
      await Promise.race([once(stdout, 'readable'), stopped]);
    }
    return bytes;
  }
}

export async function openNativeGpu() {
  const folder = await buildTargets('sanitized', ['treejit_gpu_worker']);
  // Nearly all the time goes to the driver's compiler, whose allocations need no history.
  const env = { ASAN_OPTIONS: 'quarantine_size_mb=8:malloc_context_size=2', ...process.env };
  const options = { env, stdio: ['pipe', 'pipe', 'inherit'] };
  return new NativeGpu(spawn(join(folder, 'treejit_gpu_worker'), options));
}
