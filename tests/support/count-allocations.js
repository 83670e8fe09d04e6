// Prints, as JSON, the bytes that one warm call of each workload allocates, and those that 5,000
// leave in the core. allocations.test.js gives it the flags under which no collection happens while
// it counts.
import { getHeapStatistics } from 'node:v8';

// The core's allocator is not public, so it is caught as the core starts.
let allocatedBytes;
WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, args) {
    const instance = new Instance(...args);
    allocatedBytes ??= instance.exports.allocatedBytes;
    return instance;
  },
});
const tj = await import('treejit');

const small = tj.ones([8]);
const large = tj.ones([64, 64]);
const layers = Array.from({ length: 50 }, () => ({ b: tj.ones([8]), w: tj.ones([8]) }));
const affine = (x) => x.mul(2).add(1);
const onOne = tj.jit(affine);
const onTree = tj.jit((tree) => tj.nest.map(affine, tree));
const step = tj.jit(tj.grad((w, x) => tj.nn.softmax(x.matmul(w).tanh()).square().sum()));
const eagerStep = tj.grad((x) => x.tanh().square().sum());

const workloads = {
  'eager op': (finish) => finish(small.add(small)),
  'jitted call': (finish) => finish(onOne(small)),
  'gradient step': (finish) => finish(step(large, large)),
  'eager grad': (finish) => finish(eagerStep(small)),
  '100 leaves'(finish) {
    for (const { b, w } of onTree(layers)) {
      finish(b);
      finish(w);
    }
  },
};

const calls = 500;
const dispose = (tensor) => tensor.dispose();

function count(workload) {
  globalThis.gc({ type: 'minor' });
  const before = getHeapStatistics().used_heap_size;
  for (let call = 0; call < calls; call++) workload(dispose);
  return (getHeapStatistics().used_heap_size - before) / calls;
}

const counts = {};
for (const [name, workload] of Object.entries(workloads)) {
  count(workload);
  // Malloc may give the open page a few spare bytes, so the total wavers. A leak raises its least.
  const totals = [];
  for (let round = 0; round < 20; round++) {
    counts[name] = { script: count(workload) };
    totals.push(allocatedBytes());
  }
  counts[name].core = Math.min(...totals.slice(10)) - Math.min(...totals.slice(0, 10));
  const { residentBytes, spilledBytes } = tj.memory();
  workload(() => {});
  const after = tj.memory();
  counts[name].results = after.residentBytes + after.spilledBytes - residentBytes - spilledBytes;
}
console.log(JSON.stringify(counts));
