// Functions that stand for another, which `treejit/util` looks through for its parameters.

/** Names a wrapper after its original, as in `grad(loss)`. */
export function named<Wrapper extends object>(
  wrapper: Wrapper,
  name: string,
  body: object,
): Wrapper {
  return Object.defineProperties(wrapper, {
    name: { value: name },
    [Symbol.for('treejit.wrapped')]: { value: body },
  });
}
