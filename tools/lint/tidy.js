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

// Only the flags that change what the code means.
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

const precompiled = new Map();

// Parsing third-party headers is most of clang-tidy's time, and it cannot read what the build's
// compilers made of them. Resolves to the flags that stand in for `header`.
function precompile(compiler, header, flags) {
  const shared = flags.filter((flag) => !/^-[DI]/.test(flag));
  const key = digest(compiler, header, ...shared);
  const output = join(userCache, 'headers', `tidy-${key}.pch`);
  const options = ['-fpch-instantiate-templates', '-Xclang', '-fno-pch-timestamp', '-xc++-header'];
  const work = () => capture(compiler, [...shared, ...options, header, '-o', output]);
  if (!precompiled.has(key)) precompiled.set(key, unlessDone(`${output}.done`, key, work));
  return precompiled.get(key).then(() => ['-include-pch', output]);
}

async function commandsByFile() {
  const implicitFlags = {
    wasm: ['--target=wasm32-unknown-emscripten', ...(await headerSearchFlags('em++'))],
    sanitized: await headerSearchFlags('clang++'),
  };
  const commands = new Map();
  for (const [tree, implicit] of Object.entries(implicitFlags)) {
    const database = join(await configure(tree), 'compile_commands.json');
    for (const { file, command } of JSON.parse(readFileSync(database, 'utf8'))) {
      commands.set(relative(root, file), {
        flags: [...implicit, ...withoutIntrinsics, ...meaningfulFlags(command)],
        header: /-include-pch -Xclang "?([^"]+?)\.pch/.exec(command)?.[1],
      });
    }
  }
  return commands;
}

/** Checks the .cpp files among `files`, and each header through a file that includes it. */
export async function runClangTidy(files) {
  const programs = join(await environment('tidy'), 'bin');
  const tidy = join(programs, 'clang-tidy');
  const commands = await commandsByFile();
  const units = files.filter((file) => commands.has(file));
  const covered = new Set(units.flatMap(includeClosure));
  for (const header of files.filter((file) => file.endsWith('.h'))) {
    if (covered.has(header)) continue;
    const user = [...commands.keys()].find((unit) => includeClosure(unit).includes(header));
    if (user === undefined) continue;
    units.push(user);
    for (const file of includeClosure(user)) covered.add(file);
  }

  const faulty = [];
  let finished = 0;
  await mapInParallel(units, async (unit) => {
    const { flags, header } = commands.get(unit);
    const portableFlags = flags.join(' ').replaceAll(root, '');
    const sources = ['.clang-tidy', ...includeClosure(unit)].map(readSource);
    const key = digest(tidy, unit, portableFlags, ...sources);
    await unlessDone(join(userCache, 'tidy-results', key), key, async () => {
      const headers = header ? await precompile(join(programs, 'clang-22'), header, flags) : [];
      const { ok, output } = await attempt(tidy, ['--quiet', unit, '--', ...flags, ...headers]);
      if (!ok) throw new Failure(output);
    }).catch((error) => {
      console.error(error.message);
      faulty.push(unit);
    });
    if (++finished % 25 === 0) console.error(`    ${finished} of ${units.length} files`);
  });
  if (faulty.length > 0) throw new Failure(`clang-tidy objects to ${faulty.join(', ')}`);
}
