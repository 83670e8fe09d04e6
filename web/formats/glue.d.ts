// Emscripten's JavaScript for the formats module, which the build supplies.
export * from '../core/glue.js';
