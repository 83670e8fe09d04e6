import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { checkpoint } from '../../fixtures/checkpoint.js';
import { captureFixture, saved, treejit, withInspectCommand } from '../../fixtures/command.js';

test('show lists a checkpoint with its totals', () => {
  const { stdout, status } = treejit('show', saved('model.safetensors', checkpoint));
  const lines = [
    'model.safetensors: 5 keys (5 tensors · 60,027 elements · 234 KiB)',
    '  embedding.table: float32[300, 200]',
    '  encoder.weight: float32[2, 3, 4]',
    '  a##b: bfloat16[2]',
    '  %s%n: int64[]',
    '  größe θ 权重 가중치 🌲: float16[0, 4]',
  ];
  assert.equal(stdout, `${lines.join('\n')}\n`);
  assert.equal(status, 0);
});

test('show cuts long arrays short, and keeps control characters from the terminal', () => {
  const json = JSON.stringify({
    '\u001b[2J': true,
    steps: Array.from({ length: 1020 }, (_, index) => index),
  });
  const { stdout } = treejit('show', saved('log.json', `\uFEFF${json}\r\n`));
  assert.match(stdout, /^ {2}\\u\{1b\}\[2J: true$/m);
  assert.match(stdout, /^ {4}19: 19\n {4}… 1,000 more\n$/m);
});

test('show reports on a version 1 capture', () => {
  const { stdout } = treejit('show', captureFixture);
  assert.match(stdout, /^predict: 4 calls, 2 traces\n {2}#1 first call$/m);
  assert.match(
    stdout,
    /#2 args\[1\]\.rate changed from 0\.5 to 0\.25\n.*called at model\.js:\d+:\d+\n.*tj\.scalar/,
  );
  assert.match(stdout, /w: spec float32\[\?, 8\]/);
});

test('a mistake gets a message that names it, and a status', () => {
  const broken = saved('cut.safetensors', checkpoint.subarray(0, 999));
  const mistakes = [
    [['show', broken], 1, /cut\.safetensors: .*(short|truncated)/],
    [['show', `${broken}.absent`], 1, /there is no such file/],
    [['inspect', dirname(broken)], 1, /is a folder/],
    [['inspect', '--port', 'eighty'], 2, /--port takes a number/],
    [['shwo'], 2, /no command "shwo"[^]*Usage/],
  ];
  for (const [args, status, message] of mistakes) {
    const result = treejit(...args);
    assert.match(result.stderr, message);
    assert.doesNotMatch(result.stderr, /\n\s+at /);
    assert.equal(result.status, status);
  }
});

test('inspect serves its own files and the given one, and nothing else', () => {
  saved('neighbor.json', '2');
  return withInspectCommand([saved('given.json', '1')], async (url) => {
    const statusOf = async (path, headers) => {
      const [response] = await once(get(url, { path, headers, agent: false }), 'response');
      response.resume();
      return response.statusCode;
    };
    assert.equal(await (await fetch(`${url}file`)).text(), '1');
    assert.equal(await statusOf('/inspector.js'), 200);
    for (const path of [
      '/neighbor.json',
      '/file/../neighbor.json',
      '/../package.json',
      '/%2e%2e/package.json',
    ]) {
      assert.equal(await statusOf(path), 404, path);
    }
    assert.equal(await statusOf('/file', { host: 'elsewhere.example' }), 403);
    assert.match(treejit('inspect', '--no-open', '--port', new URL(url).port).stderr, /is in use/);
  });
});
