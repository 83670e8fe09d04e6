// node bench/child.js LIBRARY ROW: prints the milliseconds of one row, on the last line.
import { libraries } from './libraries.js';
import { measure } from './measure.js';
import { plainRows, rows } from './rows/index.js';

const [name, row] = process.argv.slice(2);
const { load } = await import(`./${libraries[name].adapter}`);
console.log(await measure(rows[row] ?? plainRows[row], name, await load()));
