// Checks of the arguments that many public functions take. `caller` starts the message.
import { ValueError } from './errors.js';
import { spellGiven } from './nest/spelling.js';

export function requireFunction(body: unknown, caller: string): void {
  if (typeof body === 'function') return;
  throw new ValueError(`${caller}: expected a function, but got ${spellGiven(body)}.`);
}

export function requireOptions(options: unknown, names: readonly string[], caller: string): void {
  const isObject = typeof options === 'object' && options !== null && !Array.isArray(options);
  const unknown = isObject && Object.keys(options).find((name) => !names.includes(name));
  if (isObject && unknown === undefined) return;
  throw new ValueError(
    `${caller}: ${isObject ? `there is no option ${unknown}` : 'the options are an object'}. ` +
      `It may have: ${names.join(', ')}.`,
  );
}
