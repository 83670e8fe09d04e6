// Times one row on one library, in Node or in a page, and checks that the results are right.

const warmUpMilliseconds = 500;
const sampleMilliseconds = 12;
const sampleCount = 15;
// Relative to a result's largest element. It admits float32 rounding, and no wrong formula.
const tolerance = 1e-4;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** `idle` waits for a GPU to finish all the runs. */
export async function millisecondsEach(run, count, idle) {
  const start = performance.now();
  for (let index = 0; index < count; index++) {
    const pending = run();
    // A synchronous library must not pay for a turn of the event loop.
    if (pending instanceof Promise) await pending;
  }
  if (idle) await idle();
  return (performance.now() - start) / count;
}

async function steadyMilliseconds(run) {
  await run();
  let count = 1;
  for (const start = performance.now(); performance.now() - start < warmUpMilliseconds;) {
    if ((await millisecondsEach(run, count)) * count < sampleMilliseconds) count *= 2;
  }
  const samples = [];
  while (samples.length < sampleCount) samples.push(await millisecondsEach(run, count));
  return median(samples);
}

export function checkResults(actual, expected) {
  const lengths = (arrays) => arrays.map((array) => array.length).join();
  if (lengths(actual) !== lengths(expected)) throw new Error('The results have the wrong sizes.');
  expected.forEach((values, result) => {
    const scale = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    const at = values.findIndex((x, i) => !(Math.abs(actual[result][i] - x) <= tolerance * scale));
    if (at < 0) return;
    throw new Error(`Result ${result} has ${actual[result][at]} at ${at}, not ${values[at]}.`);
  });
}

/** Resolves to the milliseconds that one run takes. */
export async function measure(row, name, library) {
  const inputs = row.inputs();
  const prepare = (finish, report) => row[name]({ ...library, finish, report }, inputs);

  const run = await prepare(row.reads ? library.read : library.release, (result) => result);
  const runAndWait = async () => {
    await run();
    await library.idle();
  };
  const timed = library.idle ? runAndWait : run;
  const milliseconds = await (row.once ? millisecondsEach(timed, 1) : steadyMilliseconds(timed));

  // Checked last, so that the check warms nothing up.
  const results = [];
  const runAndKeep = await prepare(
    (tensor) => results.push(library.read(tensor)),
    (result, toArray) => results.push(toArray(result)),
  );
  await runAndKeep();
  checkResults(await Promise.all(results), row.expected(inputs));
  return milliseconds;
}
