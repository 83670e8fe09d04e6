import assert from 'node:assert/strict';
import { test } from 'node:test';
import { includeClosure, misdirectedIncludes } from '../../tools/lint/includes.js';

const cases = [
  ['src/spec/a.h', '"base/error.h"', undefined],
  ['src/spec/a.h', '<vector>', undefined],
  ['src/backend/wasm/a.cpp', '"kernel/kernel.h"', undefined],
  ['src/bindings/a.cpp', '<emscripten/bind.h>', undefined],
  ['src/base/a.h', '"spec/dim.h"', /spec is built on base/],
  ['src/base/a.h', '"../spec/dim.h"', /spell the path from src/],
  ['src/backend/cpu/a.cpp', '"graph/graph.h"', /never graphs/],
  ['src/runtime/a.cpp', '<emscripten.h>', /may know Emscripten/],
  ['src/unheard/a.cpp', '"base/error.h"', /not among the layers/],
  ['inspector/model/a.cpp', '<imgui.h>', /nothing of drawing/],
];

for (const [path, include, objection] of cases) {
  test(`${path} may ${objection ? 'not ' : ''}include ${include}`, () => {
    assert.match(misdirectedIncludes(path, `#include ${include}\n`).join(), objection ?? /^$/);
  });
}

test('the closure follows includes through headers', () => {
  assert.ok(includeClosure('tests/cpp/base/error_test.cpp').includes('src/base/text.h'));
});
