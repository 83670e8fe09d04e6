// Lists the project's files, as paths relative to its root.
import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { root } from './paths.js';
import { attempt, capture, Failure } from './process.js';

async function gitPaths(command, ...args) {
  const paths = (await capture('git', [command, '-z', ...args])).split('\0');
  return [...new Set(paths)].filter((path) => path && existsSync(join(root, path))).toSorted();
}

/** The files that git does not ignore, under `places` if any are given. */
export function projectFiles(...places) {
  return gitPaths('ls-files', '--cached', '--others', '--exclude-standard', '--', ...places);
}

async function changedFiles() {
  const fork = await attempt('git', ['merge-base', 'HEAD', '@{upstream}']);
  return [
    ...(await gitPaths('diff', '--name-only', fork.ok ? fork.output.trim() : 'HEAD')),
    ...(await gitPaths('ls-files', '--others', '--exclude-standard')),
  ];
}

/** The files that the command line names: `--all`, files and folders, or else the unpushed ones. */
export async function chosenFiles() {
  const options = { all: { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.all) return projectFiles();
  if (positionals.length === 0) return changedFiles();
  const files = await projectFiles(
    ...positionals.map((path) => relative(root, resolve(path)) || '.'),
  );
  if (files.length === 0)
    throw new Failure(`No file of the project is in: ${positionals.join(' ')}`);
  return files;
}

export const isCpp = (path) => /\.(h|cpp)$/.test(path);
export const isScript = (path) => /\.[cm]?[jt]s$/.test(path);
