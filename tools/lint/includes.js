// The include graph of the project's C++, and the rules on its direction.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../lib/paths.js';

/** A folder of src/ may include itself and those before it. */
const layers = [
  'base',
  'spec',
  'nest',
  'math',
  'kernel',
  'graph',
  'ops',
  'transform',
  'compile',
  'backend',
  'runtime',
  'function',
  'encoding',
  'formats',
  'native',
  'bindings',
  'cli',
];

const hiddenFromBackEnds = ['graph', 'ops', 'transform', 'compile'];
const includeRoots = ['src', 'tests/cpp', 'inspector', '.'];

export const readSource = (path) => readFileSync(join(root, path), 'utf8');

function includesOf(source) {
  const matches = source.matchAll(/^\s*#\s*include\s*(["<])([^">]+)/gm);
  return Array.from(matches, ([, bracket, name]) => ({ name, own: bracket === '"' }));
}

/** `path` and every file of the project that it includes, directly or not. */
export function includeClosure(path) {
  const closure = new Set([path]);
  for (const file of closure) {
    for (const { name } of includesOf(readSource(file))) {
      const candidates = [dirname(file), ...includeRoots].map((folder) => join(folder, name));
      const found = candidates.find(
        (candidate) => /\.\w+$/.test(name) && existsSync(join(root, candidate)),
      );
      if (found) closure.add(found);
    }
  }
  return [...closure];
}

function objection(path, { name, own }) {
  if (
    /^emscripten[/.]/.test(name) &&
    !/^(src\/bindings\/|inspector\/platform\/browser)/.test(path)
  ) {
    return "only src/bindings and the inspector's browser platform may know Emscripten";
  }
  if (path.startsWith('inspector/model/') && /imgui|panels\/|platform\//.test(name)) {
    return "the inspector's model knows nothing of drawing";
  }
  const [top, folder] = path.split('/');
  if (top !== 'src' || !own) return undefined;
  const [included] = name.split('/');
  if (!layers.includes(folder))
    return `src/${folder} is not among the layers of tools/lint/includes.js`;
  if (!layers.includes(included)) return 'spell the path from src/, as in "base/error.h"';
  if (layers.indexOf(included) > layers.indexOf(folder)) return `${included} is built on ${folder}`;
  if (folder === 'backend' && hiddenFromBackEnds.includes(included)) {
    return 'back ends see kernels, never graphs';
  }
  return undefined;
}

/** One line for each include in `source`, the text of the file `path`, that breaks a rule. */
export function misdirectedIncludes(path, source) {
  return includesOf(source).flatMap((include) => {
    const reason = objection(path, include);
    return reason ? [`${path} includes ${include.name}: ${reason}`] : [];
  });
}
