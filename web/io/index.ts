// The entry `treejit/io`. See docs/files.md.
export { load, loadMetadata, type FileBytes, type LoadOptions } from './load.js';
export { restore, RestoreError, type RestoreOptions } from './restore.js';
export { save, type SaveOptions } from './save.js';
