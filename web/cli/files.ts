// The file that a command was given.
import { stat } from 'node:fs/promises';

/** Gives its size, or throws a message for people. */
export async function requireFile(path: string): Promise<number> {
  const facts = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new Error(error.code === 'ENOENT' ? `${path}: there is no such file.` : error.message);
  });
  if (facts.isFile()) return facts.size;
  throw new Error(`${path} is ${facts.isDirectory() ? 'a folder, ' : ''}not an ordinary file.`);
}
