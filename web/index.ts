// The main entry, `treejit`.
export * from './errors.js';
export * as nest from './nest/index.js';
