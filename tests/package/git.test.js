import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { projectFiles } from '../../tools/lib/files.js';
import { root } from '../../tools/lib/paths.js';
import { capture } from '../../tools/lib/process.js';
import { withPage } from '../browser/chromium.js';
import {
  assertCompiled,
  createProject,
  importMap,
  outcomeInNode20,
  outcomeOfPage,
  pageFor,
  temporaryFolder,
} from './project.js';

// A URL of the checkout itself would test its last commit, and not the files as they are.
async function commitWorkingTree() {
  const folder = temporaryFolder();
  for (const path of await projectFiles()) cpSync(join(root, path), join(folder, path));
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgSign=false'];
  const git = (...args) =>
    capture('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: folder });
  await git('init');
  await git('add', '--all');
  await git('commit', '--message=Snapshot');
  return folder;
}

test('installed from a git URL, the package builds itself and runs in Node 20 and Chromium', async () => {
  const project = await createProject(`git+${pathToFileURL(await commitWorkingTree())}`);
  await assertCompiled(await outcomeInNode20(project, 'node.js'));
  const routes = { '/app.html': importMap + pageFor('page.js') };
  await assertCompiled(
    await withPage(outcomeOfPage, { folder: project, routes, path: 'app.html' }),
  );
});
