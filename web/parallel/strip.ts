// A second instance of the core must not reset the static data that the first is using.
import { headerBytes, sectionsOf } from '../core/sections.js';

// Start, data, and data count.
const initializingSections = [8, 11, 12];

/** The module without the sections that write to its memory. It overwrites `bytes`. */
export function withoutInitialization(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  let kept = headerBytes;
  for (const { id, start, end } of sectionsOf(bytes)) {
    if (initializingSections.includes(id)) continue;
    bytes.copyWithin(kept, start, end);
    kept += end - start;
  }
  return bytes.slice(0, kept);
}
