// npm run format [-- --all | PATH...]    rewrites files; by default those not yet pushed
import { chosenFiles } from './lib/files.js';
import { installPackages } from './lib/packages.js';
import { main } from './lib/process.js';
import { activateToolchain } from './lib/toolchain.js';
import { formatCpp, formatOthers } from './lint/formatters.js';

await main(async () => {
  await activateToolchain();
  await installPackages();
  const files = await chosenFiles();
  await formatCpp(files, { write: true });
  await formatOthers(files, { write: true });
});
