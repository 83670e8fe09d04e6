// The dtype that plain numbers get.
import { DTypeError, TraceError } from '../errors.js';
import { recorder } from '../function/recorder.js';
import { spellGiven } from '../nest/spelling.js';
import { assignDefaultFloat, defaultFloat } from './dtype.js';

/** Sets the dtype that plain numbers get. It is float32 at first, and part of every cache key. */
export function setDefaultDtype(dtype: 'float32' | 'float64'): void {
  if (dtype !== 'float32' && dtype !== 'float64') {
    throw new DTypeError(
      `setDefaultDtype: expected 'float32' or 'float64', but got ${spellGiven(dtype)}.`,
    );
  }
  if (recorder !== null && dtype !== defaultFloat) {
    throw new TraceError('setDefaultDtype: a trace has one default dtype. Set it before the call.');
  }
  assignDefaultFloat(dtype);
}

/** The dtype that plain numbers get. */
export function getDefaultDtype(): 'float32' | 'float64' {
  return defaultFloat;
}
