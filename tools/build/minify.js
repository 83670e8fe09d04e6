// Node parses the main chunk at every start, and no bundler has shortened it. esbuild cannot shorten
// local names and leave those of functions and classes, which stack traces and `console.log` show.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../lib/paths.js';

export async function minifyMain({ outputs }) {
  const { minify } = await import('terser');
  const [name] = Object.entries(outputs).find(([, { inputs }]) => 'web/core/index.ts' in inputs);
  const source = readFileSync(join(root, name), 'utf8');
  // These take their names from their variables.
  const classes = Array.from(source.matchAll(/\w+(?==class\b)/g), ([variable]) => variable);
  const { code } = await minify(source, {
    mangle: { toplevel: true, reserved: classes },
    keep_classnames: true,
    keep_fnames: true,
    // Inlining makes closures of named functions, which slows the warm path.
    compress: { inline: false, reduce_funcs: false },
    format: { ascii_only: true },
  });
  writeFileSync(join(root, name), code);
}
