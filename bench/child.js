// node bench/child.js JOB LIBRARY ARGUMENT THREADS: does one job of jobs.js. The argument is JSON,
// and so is the last line of the output.
import { jobs } from './jobs.js';
import { libraries } from './libraries.js';

const [job, name, argument, threads] = process.argv.slice(2);
const { load } = await import(
  `./${libraries[name][globalThis.navigator?.gpu ? 'gpuAdapter' : 'adapter']}`
);
const library = await load(Number(threads));
console.log(JSON.stringify(await jobs[job](name, library, JSON.parse(argument))));
// An open GPU would keep the process alive.
process.stdout.write('', () => process.exit());
