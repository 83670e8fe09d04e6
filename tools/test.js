// npm test -- cpp [FILTER...] [-- CATCH2 ARGUMENTS]
import { main } from './lib/process.js';
import { runCatchTests } from './test/catch.js';

await main(async () => {
  const [, ...args] = process.argv.slice(2);
  const split = args.includes('--') ? args.indexOf('--') : args.length;
  const { passed, failed } = await runCatchTests(args.slice(0, split), args.slice(split + 1));
  console.log(`${passed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = 1;
});
