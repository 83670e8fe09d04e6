// Runs clang-format and Prettier, to check files or to rewrite them.
import { isCpp } from '../lib/files.js';
import { capture } from '../lib/process.js';

export async function formatCpp(files, { write }) {
  const chosen = files.filter(isCpp);
  if (chosen.length === 0) return;
  await capture('clang-format', [...(write ? ['-i'] : ['--dry-run', '--Werror']), ...chosen]);
}

export async function formatOthers(files, { write }) {
  const chosen = files.filter((path) => !isCpp(path));
  if (chosen.length === 0) return;
  await capture('prettier', [write ? '--write' : '--check', '--ignore-unknown', ...chosen]);
}
