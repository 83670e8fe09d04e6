// node bench/child.js LIBRARY ROW THREADS: prints the milliseconds of one row, on the last line.
import { libraries } from './libraries.js';
import { measure } from './measure.js';
import { allRows } from './rows/index.js';

const [name, row, threads] = process.argv.slice(2);
const { load } = await import(`./${libraries[name].adapter}`);
console.log(await measure(allRows[row], name, await load(Number(threads))));
