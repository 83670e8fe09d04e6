// node bench/start-up.js LIBRARY: prints the milliseconds from its import to its first result.
import { libraries } from './libraries.js';
import { checkResults } from './measure.js';
import { call } from './rows/calls.js';

const [name] = process.argv.slice(2);
const inputs = call.inputs();

const start = performance.now();
const library = await (await import(`./${libraries[name].adapter}`)).load();
const run = await call[name]({ ...library, finish: library.read }, inputs);
const result = await run();
const milliseconds = performance.now() - start;

checkResults([result], call.expected(inputs));
console.log(milliseconds);
