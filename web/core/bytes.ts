// The core's bytes, embedded in JavaScript so that no bundler has a file to find or copy.
import { spellings, text } from './embedded.js';
import { unpack } from './unpack.js';

export function coreBytes(): Uint8Array<ArrayBuffer> {
  return unpack(text, spellings);
}
