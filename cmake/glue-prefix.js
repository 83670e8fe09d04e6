// Makes Emscripten's glue instantiate the module that web/core/ hands it. Its own hook for this
// is asynchronous, and the package must be usable as soon as it is imported.
instantiateSync = (_file, imports) => [
  new WebAssembly.Instance(Module.compiled, imports),
  Module.compiled,
];

// Makes every Embind function through web/core/boundary.ts, which translates C++ exceptions.
craftInvokerFunction = Module.craftInvoker;

// Browsers refuse to decode a view of shared memory, so the glue decodes a copy.
// oxlint-disable-next-line no-unused-vars
class TextDecoder extends globalThis.TextDecoder {
  decode(bytes) {
    return super.decode(bytes.slice());
  }
}
