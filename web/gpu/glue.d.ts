// Emscripten's JavaScript for the WGSL module, which the build supplies.
export * from '../core/glue.js';
