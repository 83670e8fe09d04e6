// Runs clang-tidy on each file as CMake compiles it. A clean result is remembered in the per-user
// cache, under a hash of the file, the headers it includes, its flags and the checks.
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { configure } from '../build/cmake.js';
import { root, userCache } from '../lib/paths.js';
import { attempt, capture, Failure, mapInParallel } from '../lib/process.js';
import { digest, unlessDone } from '../lib/stamp.js';
import { environment } from '../lib/toolchain.js';
import { includeClosure, readSource } from './includes.js';

// Only the flags that change what the code means. Leaving out the precompiled headers also makes
// this the step that finds a missing #include.
function meaningfulFlags(command) {
  const flags = command.matchAll(/ (-isystem|-I|-D|-std=|-m|-fwasm-) ?((?:"[^"]*"|\\.|[^ "\\])+)/g);
  const unquote = (text) => text.replaceAll(/\\(.)|"/g, '$1');
  return Array.from(flags, ([, name, value]) => name + unquote(value));
}

// clang-tidy is from another environment than the compilers, and cannot find their headers itself.
async function headerSearchFlags(compiler) {
  const report = await capture(compiler, ['-E', '-v', '-xc++', '-']);
  const [, folders] = /<\.\.\.> search starts here:\n(.*)\nEnd of search list/s.exec(report);
  return ['-nostdinc', ...folders.split('\n').map((folder) => `-isystem${folder.trim()}`)];
}

// The compilers' SIMD headers name built-ins that clang-tidy's version lacks.
const withoutIntrinsics = ['-DHWY_COMPILE_ONLY_EMU128', '-DHWY_DISABLE_CACHE_CONTROL'];

async function flagsByFile() {
  const implicitFlags = {
    wasm: ['--target=wasm32-unknown-emscripten', ...(await headerSearchFlags('em++'))],
    sanitized: await headerSearchFlags('clang++'),
  };
  const flags = new Map();
  for (const [tree, implicit] of Object.entries(implicitFlags)) {
    const database = join(await configure(tree), 'compile_commands.json');
    for (const { file, command } of JSON.parse(readFileSync(database, 'utf8'))) {
      flags.set(relative(root, file), [
        ...implicit,
        ...withoutIntrinsics,
        ...meaningfulFlags(command),
      ]);
    }
  }
  return flags;
}

/** Checks the .cpp files among `files`, and each header through a file that includes it. */
export async function runClangTidy(files) {
  const tidy = join(await environment('tidy'), 'bin/clang-tidy');
  const flags = await flagsByFile();
  const units = files.filter((file) => flags.has(file));
  const covered = new Set(units.flatMap(includeClosure));
  for (const header of files.filter((file) => file.endsWith('.h'))) {
    if (covered.has(header)) continue;
    const user = [...flags.keys()].find((unit) => includeClosure(unit).includes(header));
    if (user === undefined) continue;
    units.push(user);
    for (const file of includeClosure(user)) covered.add(file);
  }

  const faulty = [];
  let finished = 0;
  await mapInParallel(units, async (unit) => {
    const portableFlags = flags.get(unit).join(' ').replaceAll(root, '');
    const sources = ['.clang-tidy', ...includeClosure(unit)].map(readSource);
    const key = digest(tidy, unit, portableFlags, ...sources);
    await unlessDone(join(userCache, 'tidy-results', key), key, async () => {
      const { ok, output } = await attempt(tidy, ['--quiet', unit, '--', ...flags.get(unit)]);
      if (!ok) throw new Failure(output);
    }).catch((error) => {
      console.error(error.message);
      faulty.push(unit);
    });
    if (++finished % 25 === 0) console.error(`    ${finished} of ${units.length} files`);
  });
  if (faulty.length > 0) throw new Failure(`clang-tidy objects to ${faulty.join(', ')}`);
}
