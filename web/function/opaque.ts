// Lets any object be an argument of a jitted function, compared by identity.

export class Opaque {
  constructor(readonly value: unknown) {}
}

/**
 * Passes `value` to a jitted function as a static that is compared by identity. The function
 * receives `value` itself. A change inside it goes unseen, so call `clear()` after one.
 */
export function opaque<Value>(value: Value): Value {
  return new Opaque(value) as Value;
}
