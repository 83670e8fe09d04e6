// Writes dist/THIRD-PARTY-LICENSES.txt: the licences of the code that the package bundles.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { debianSource } from '../lib/debian.js';
import { root } from '../lib/paths.js';
import { capture, Failure } from '../lib/process.js';
import { environment } from '../lib/toolchain.js';
import { zlib } from './cmake.js';
import { cjkFont, imgui } from './inspector-sources.js';

function licenseIn(folder) {
  const names = readdirSync(folder).filter((name) => /^(licen[cs]e|copyright)/i.test(name));
  if (names.length === 0) throw new Failure(`${folder} is bundled, but has no licence file.`);
  return names.map((name) => readFileSync(join(folder, name), 'utf8').trim()).join('\n\n');
}

// conda leaves licences in its download cache, which may be emptied, so the toolchain keeps a copy.
function condaLicenses(toolchain, name) {
  const copy = join(toolchain, 'licenses', name);
  if (!existsSync(copy)) {
    const records = join(toolchain, 'conda-meta');
    const record = readdirSync(records).find((file) => file.startsWith(`${name}-`));
    const { link } = JSON.parse(readFileSync(join(records, record), 'utf8'));
    cpSync(join(link.source, 'info/licenses'), copy, { recursive: true });
  }
  return copy;
}

/** `bundledFiles` are the paths of all scripts that went into dist/. */
export async function writeLicenses(bundledFiles) {
  const toolchain = await environment('toolchain');
  const fonts = await environment('fonts');
  const emscripten = (await capture('em-config', ['EMSCRIPTEN_ROOT'])).trim();
  const folders = new Map([
    ['Emscripten', emscripten],
    ['musl', join(emscripten, 'system/lib/libc/musl')],
    ['libc++, libc++abi, libunwind and compiler-rt', join(emscripten, 'system/lib/libcxx')],
    ['Highway', condaLicenses(toolchain, 'libhwy')],
    ['JSON for Modern C++', condaLicenses(toolchain, 'nlohmann_json')],
    ['zlib', await debianSource(zlib)],
    ['Dear ImGui', await debianSource(imgui)],
    ['IBM Plex Sans', condaLicenses(fonts, 'font-ttf-ibm-plex-sans')],
    ['Source Code Pro', condaLicenses(fonts, 'font-ttf-source-code-pro')],
    ['DejaVu Sans', condaLicenses(fonts, 'font-ttf-dejavu')],
    ['Noto Emoji', condaLicenses(fonts, 'font-ttf-noto-emoji')],
    ['WenQuanYi Micro Hei, used under the first of these licences', await debianSource(cjkFont)],
  ]);
  for (const path of bundledFiles) {
    const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path) ?? [];
    if (folder) folders.set(name, join(root, folder));
  }
  const sections = Array.from(
    folders,
    ([name, folder]) => `${name}\n${'='.repeat(name.length)}\n\n${licenseIn(folder)}\n`,
  );
  writeFileSync(join(root, 'dist/THIRD-PARTY-LICENSES.txt'), sections.join('\n\n'));
}
