import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { embedFile, embedWasm } from '../../tools/build/embed.js';
import { root } from '../../tools/lib/paths.js';

async function bytesFrom(contents) {
  const options = { bundle: true, format: 'esm', write: false };
  const { outputFiles } = await build({ stdin: { contents, resolveDir: root }, ...options });
  const module = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  return Buffer.from(module.embeddedBytes());
}

const everyPair = Buffer.from(Uint16Array.from({ length: 65536 }, (_, index) => index).buffer);

test('embedded bytes come back as they were', async () => {
  assert.ok(everyPair.equals(await bytesFrom(embedFile(everyPair))));
  const core = readFileSync(join(root, 'dist/core.wasm'));
  assert.ok(core.equals(await bytesFrom(await embedWasm(core))));
});

test('so does a code section that is not made of known instructions', async () => {
  const header = Buffer.from([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 10, 0x80, 0x80, 8]);
  const module = Buffer.concat([header, everyPair, Buffer.from([11, 1, 0x41])]);
  assert.ok(module.equals(await bytesFrom(await embedWasm(module))));
});
