// Rewrites tests/fixtures/conformance.json from the table in tests/conformance/generator, with NumPy
// and JAX from an environment that nothing else needs.
import { join } from 'node:path';
import { root } from './lib/paths.js';
import { run } from './lib/process.js';
import { environment } from './lib/toolchain.js';

const python = join(await environment('conformance'), 'bin/python');
await run(python, ['-B', join(root, 'tests/conformance/generator/generate.py')]);
