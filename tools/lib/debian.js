// Fetches upstream source archives, as Debian keeps them, into the per-user cache. They are for
// libraries that must be compiled to WebAssembly, whose binary packages have no sources.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { userCache } from './paths.js';
import { capture, Failure, findProgram, step } from './process.js';
import { digest, unlessDone } from './stamp.js';

const suite = 'trixie';

/** The Debian mirror that apt is set up with, or undefined on other systems. */
async function aptMirror() {
  if (!findProgram('apt-get')) return undefined;
  // Without this flag, apt lists nothing until its first update.
  const found = await capture('apt-get', [
    'indextargets',
    '--no-release-info',
    '--format',
    '$(REPO_URI)',
  ]);
  return found.split('\n').find((line) => /^\w+:.*\/debian\/$/.test(line));
}

// Private lists leave the system's apt settings alone, and need no privileges.
async function downloadWithApt(mirror, name, folder) {
  mkdirSync(join(folder, 'lists/partial'), { recursive: true });
  writeFileSync(join(folder, 'sources.list'), `deb-src ${mirror} ${suite} main\n`);
  const settings = [
    `Dir::Etc::SourceList=${join(folder, 'sources.list')}`,
    'Dir::Etc::SourceParts=-',
    `Dir::State::Lists=${join(folder, 'lists')}`,
    `Dir::Cache=${folder}`,
  ].flatMap((setting) => ['-o', setting]);
  await capture('apt-get', [...settings, 'update']);
  await capture('apt-get', [...settings, 'source', '--download-only', name], { cwd: folder });
}

async function downloadDirectly(url, target) {
  const response = await fetch(url);
  if (!response.ok) throw new Failure(`Cannot fetch ${response.url}: ${response.status}`);
  writeFileSync(target, Buffer.from(await response.arrayBuffer()));
}

/**
 * Resolves to the folder of the unpacked archive, which is at `path` in Debian's pool. Other
 * systems take the same release from `upstream`, where it is packed differently.
 */
export async function debianSource({ path, sha256, upstream }) {
  const name = basename(dirname(path));
  const folder = join(userCache, `${name}-${digest(sha256)}`);
  await unlessDone(join(folder, '.complete'), sha256, () =>
    step(`Fetching the sources of ${name} into ${folder} (once)`, async () => {
      const downloads = join(folder, '.downloads');
      const archive = join(downloads, basename(path));
      rmSync(folder, { recursive: true, force: true });
      mkdirSync(downloads, { recursive: true });
      const mirror = await aptMirror();
      await (mirror
        ? downloadWithApt(mirror, name, downloads)
        : downloadDirectly(upstream, archive));
      if (mirror && createHash('sha256').update(readFileSync(archive)).digest('hex') !== sha256) {
        throw new Failure(`${archive} does not have the expected SHA-256.`);
      }
      await capture('tar', ['-xf', archive, '-C', folder, '--strip-components=1']);
      rmSync(downloads, { recursive: true });
    }),
  );
  return folder;
}
