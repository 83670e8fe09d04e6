// Writes the TypeScript that follows from the C++. The build and the type check run this first.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { enumsText } from './generate-enums.js';
import { opsText } from './generate-ops.js';
import { root } from './lib/paths.js';

export function generateSources() {
  const files = { 'core/enums': enumsText(), 'tensor/ops': opsText() };
  for (const [name, text] of Object.entries(files)) {
    const path = join(root, `web/${name}.generated.ts`);
    if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text);
  }
}
