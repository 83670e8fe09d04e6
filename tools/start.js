// npm start: installs, builds and runs the first example.
import { buildPackage } from './build/package.js';
import { main, run, step } from './lib/process.js';

await main(async () => {
  await buildPackage();
  await step('Running examples/first-steps.js', () =>
    run(process.execPath, ['examples/first-steps.js'], { stdio: 'inherit' }),
  );
});
