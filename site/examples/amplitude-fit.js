import { fitAmplitudes, report } from 'examples';

// Fits four interfering resonances to simulated decays:
// nested float64 events, complex amplitudes, BFGS, and
// errors from the Hessian. See examples/amplitude/.
const fit = await fitAmplitudes({
  dataCount: 20_000,
  monteCarloCount: 200_000,
  batchSize: 24_000,
});

console.log(report(fit));
console.log(fit.picture);
