// node examples/amplitude-fit.js [--small]
import { writeFile } from 'node:fs/promises';
import { fitAmplitudes, report } from './amplitude/fit.js';

const scale = process.argv.includes('--small') ? 0.03 : 1;
const fit = await fitAmplitudes({
  dataCount: 100_000 * scale,
  monteCarloCount: 1_000_000 * scale,
  batchSize: 24_000,
});
console.log(report(fit));
await writeFile('amplitude-fit.svg', fit.picture);
console.log('Data against fit: amplitude-fit.svg');
