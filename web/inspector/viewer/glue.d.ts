// Emscripten's JavaScript for the inspector module, which the build supplies.
export * from '../../core/glue.js';
