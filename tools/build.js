// npm run build [-- --dev [--inspector]]   the npm package
// npm run build -- TREE [TARGET...]        CMake targets in build/wasm, native or sanitized
import { parseArgs } from 'node:util';
import { buildTargets, treeNames } from './build/cmake.js';
import { buildPackage } from './build/package.js';
import { Failure, main } from './lib/process.js';

await main(() => {
  const options = { dev: { type: 'boolean' }, inspector: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [tree, ...targets] = positionals;
  if (tree === undefined) return buildPackage(values);
  if (!treeNames.includes(tree)) throw new Failure(`Choose one of: ${treeNames.join(', ')}.`);
  return buildTargets(tree, targets);
});
