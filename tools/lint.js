// npm run lint [-- --all | PATH...]      checks files; by default those not yet pushed
import { chosenFiles } from './lib/files.js';
import { installPackages } from './lib/packages.js';
import { Failure, main } from './lib/process.js';
import { activateToolchain } from './lib/toolchain.js';
import { runChecks } from './lint/checks.js';

await main(async () => {
  await activateToolchain();
  await installPackages();
  const files = await chosenFiles();
  const { failed } = await runChecks(files);
  if (failed > 0) throw new Failure(`${failed} of the checks failed.`);
  console.log(`No objection to ${files.length} files.`);
});
