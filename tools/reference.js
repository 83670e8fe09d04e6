// npm run reference    rewrites the generated pages of the manual
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { installPackages } from './lib/packages.js';
import { root } from './lib/paths.js';
import { main } from './lib/process.js';

await main(async () => {
  await installPackages();
  const { referencePages } = await import('./reference/pages.js');
  for (const [path, text] of Object.entries(referencePages()))
    writeFileSync(join(root, path), text);
});
