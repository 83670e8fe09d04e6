// tj.builtins: functions that act at once on JavaScript values, and are staged on traced ones. See
// docs/control-flow.md.
import { describe } from '../control/values.js';
import { ValueError } from '../errors.js';
import { builtins } from './registry.js';

export { abs, float, int, len, range } from './numbers.js';
export { print, type PrintOptions } from './print.js';
export { register, type BuiltinName } from './registry.js';
export { all, any, enumerate, filter, map, next, sorted, zip } from './sequences.js';
export type { Range } from '../control/range.js';

/** Calls one of the built-ins, which it knows by identity, and refuses any other function. */
export function call<Args extends unknown[], Result>(
  builtin: (...args: Args) => Result,
  ...args: Args
): Result {
  if (builtins.has(builtin)) return builtin(...args);
  throw new ValueError(
    `call: not implemented for ${describe(builtin)}. Pass a function of tj.builtins itself.`,
  );
}
