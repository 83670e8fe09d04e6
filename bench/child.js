// node bench/child.js JOB LIBRARY ARGUMENT THREADS: does one job of jobs.js. The argument is JSON,
// and so is the last line of the output.
import { jobs } from './jobs.js';
import { libraries } from './libraries.js';

const [job, name, argument, threads] = process.argv.slice(2);
const { load } = await import(`./${libraries[name].adapter}`);
const library = await load(Number(threads));
console.log(JSON.stringify(await jobs[job](name, library, JSON.parse(argument))));
