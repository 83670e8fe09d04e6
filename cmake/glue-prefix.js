// Makes Emscripten's glue instantiate the module that web/core/ hands it. Its own hook for this
// is asynchronous, and the package must be usable as soon as it is imported.
instantiateSync = (_file, imports) => [
  new WebAssembly.Instance(Module.compiled, imports),
  Module.compiled,
];

// Makes every Embind function through web/core/boundary.ts, which translates C++ exceptions.
craftInvokerFunction = Module.craftInvoker;

// Static constructors only register Embind's functions, which most programs never call.
Module.startEmbind = initRuntime;
initRuntime = () => {};

// The glue reads the clock through this name.
// oxlint-disable-next-line no-unused-vars
const performance = Module.clock;

// Browsers refuse to decode a view of shared memory, so the glue decodes a copy. It asks for
// decoders as it starts, and Node is slow to make the first.
// oxlint-disable-next-line no-unused-vars
function TextDecoder(encoding) {
  this.decode = (bytes) => new globalThis.TextDecoder(encoding).decode(bytes.slice());
}
