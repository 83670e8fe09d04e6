// As much of node:test as the portable tests use, for running them in a worker of a browser.
const registered = [];

export function test(name, ...rest) {
  registered.push({ name, body: rest.at(-1) });
}

export function describe(_name, ...rest) {
  rest.at(-1)();
}

export { test as it, describe as suite };
export default test;

/** Resolves to the number of tests, and a line for each that failed. */
export async function runRegistered() {
  const failures = [];
  for (const { name, body } of registered) {
    const cleanUps = [];
    try {
      await body({ after: (cleanUp) => cleanUps.push(cleanUp) });
    } catch (error) {
      failures.push(`${name}: ${error}`);
    }
    for (const cleanUp of cleanUps) await cleanUp();
  }
  return { count: registered.length, failures };
}
