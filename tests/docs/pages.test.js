// The manual's generated pages are current, and its links lead somewhere. Needs no build.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { projectFiles } from '../../tools/lib/files.js';
import { root } from '../../tools/lib/paths.js';
import { referencePages } from '../../tools/reference/pages.js';

const read = (path) => readFileSync(join(root, path), 'utf8');
const proseOf = (page) => read(page).replace(/^ *```.*?^ *```/gms, '');
const pages = await projectFiles('*.md');

function linksOf(page) {
  const links = proseOf(page)
    .replace(/`[^`]*`/g, '')
    .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g);
  return Array.from(links, ([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

function anchorsOf(page) {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

test('the generated pages are current', () => {
  for (const [path, text] of Object.entries(referencePages())) {
    assert.ok(read(path) === text, `${path} is out of date. Run: npm run reference`);
  }
});

test('every link leads to a file and a heading', () => {
  const isSound = ({ target, anchor }) =>
    existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor));
  assert.deepEqual(
    pages.flatMap(linksOf).filter((link) => !isSound(link)),
    [],
  );
});

test('the README lists every page', () => {
  const listed = linksOf('README.md').map(({ target }) => target);
  assert.deepEqual(
    pages.filter((page) => page.startsWith('docs/') && !listed.includes(page)),
    [],
  );
});
