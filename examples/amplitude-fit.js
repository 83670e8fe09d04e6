// node examples/amplitude-fit.js [--small] [--stream]
// With --stream, 10 million Monte-Carlo events pass through an iterator for each step of the fit.
import { writeFile } from 'node:fs/promises';
import { fitAmplitudes, report } from './amplitude/fit.js';

const scale = process.argv.includes('--small') ? 0.03 : 1;
const streams = process.argv.includes('--stream');
const fit = await fitAmplitudes({
  dataCount: 100_000 * scale,
  monteCarloCount: (streams ? 10_000_000 : 1_000_000) * scale,
  streams,
  batchSize: 24_000,
});
console.log(report(fit));
await writeFile('amplitude-fit.svg', fit.picture);
console.log('Data against fit: amplitude-fit.svg');
