// Plays a host that hands out precompiled modules and refuses to compile bytes.
import { readFileSync } from 'node:fs';
import * as tj from 'treejit/manual';
import { runExample } from './example.js';

const core = new WebAssembly.Module(
  readFileSync(new URL(import.meta.resolve('treejit/core.wasm'))),
);

function refuse() {
  throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
}
WebAssembly.Module = new Proxy(WebAssembly.Module, { construct: refuse });
Object.assign(WebAssembly, { compile: refuse, instantiate: refuse });

await tj.init(core);
console.log(JSON.stringify(runExample(tj)));
