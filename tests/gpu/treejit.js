// This folder is a package of its own, as Dawn is large, so 'treejit' does not resolve here.
export * as tj from '../../dist/node/index.js';
