// The core's bytes, embedded in JavaScript so that no bundler has a file to find or copy.
export { embeddedBytes as coreBytes } from './embedded.js';
