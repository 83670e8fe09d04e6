// Where the checkout, its build products and the per-user cache live.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(import.meta.url), '../../..');
export const buildFolder = join(root, 'build');

// Outside the checkout, so that clean clones and installs from a git URL reuse it.
export const userCache =
  process.env.TREEJIT_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'treejit');
