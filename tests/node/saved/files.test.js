import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as tj from 'treejit';
import { loadMetadata } from 'treejit/io';
import { makeModel, modelInput } from '../../fixtures/saved-function.js';

const fixture = readFileSync(new URL('../../fixtures/version-1.function', import.meta.url));

test('a version 1 file loads', () => {
  const plain = (tree) => tj.nest.map((leaf) => leaf?.toArray?.() ?? leaf, tree);
  const args = [modelInput(5), 'train'];
  assert.deepEqual(plain(tj.loadFunction(fixture)(...args)), plain(makeModel()(...args)));
});

test('it is a safetensors file', async () => {
  assert.deepEqual(await loadMetadata(fixture), { 'treejit.function': '1' });
});
