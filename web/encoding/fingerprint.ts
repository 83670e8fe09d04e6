// Tells a payload from those of other settings, which may have the same paths and shapes. The mark
// goes with the payload's object and its bytes, as the tensors must stay fit for summing.
import { ValueError } from '../errors.js';
import type { Spec } from '../spec/spec.js';
import { checksum } from './byte-stream.js';
import type { Encoder } from './encoder.js';

export const fingerprints = new WeakMap<object, number>();

function settingsOf({ stage, children }: Encoder): string {
  const keys = Object.keys(children).toSorted();
  return `${stage.settings ?? ''}(${keys.map((key) => settingsOf(children[key]!)).join('')})`;
}

/** The bytes are stored, so this text must not change. */
export function fingerprintOf(encoder: Encoder, { dtype, shape }: Spec): number {
  return checksum(new TextEncoder().encode(`${dtype}[${shape!.join()}]${settingsOf(encoder)}`));
}

/** Of a whole payload, from those of its leaves. */
export function combined(leaves: readonly number[]): number {
  return leaves.reduce((hash, leaf) => (Math.imul(hash, 0x01000193) + leaf) >>> 0, 0);
}

/** A payload that was put together by hand has none, and passes. */
export function requireFingerprint(payload: object, expected: number): void {
  if ((fingerprints.get(payload) ?? expected) === expected) return;
  throw ValueError.at(
    'payload',
    'it was encoded with other settings, or from other shapes. Both sides need the same encoder ' +
      'and spec.',
  );
}
