// node examples/federated-digits.js [--small]
import { writeFile } from 'node:fs/promises';
import { loadDigits } from './digits/load.js';
import { compareUploads } from './federated/compare.js';

const { picture } = await compareUploads(loadDigits(), {
  rounds: process.argv.includes('--small') ? 2 : 20,
});
await writeFile('federated-digits.svg', picture);
console.log('Accuracy by round and by bytes: federated-digits.svg');
