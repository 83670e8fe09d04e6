// Exceptions that cross from C++, here those of a structure mismatch.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nest, StructureError, TreejitError } from 'treejit';

// The core starts at its first use, so its memory is made through this.
let heap;
WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct: (Memory, args) => (heap = new Memory(...args)),
});

const mismatch = (key) => () => nest.assertSameStructure({ [key]: 1 }, { [key]: [1] });

test('a C++ error arrives as an Error subclass with a path and a stack', () => {
  assert.throws(mismatch('é'), (error) => {
    assert.ok(error instanceof StructureError && error instanceof TreejitError);
    assert.equal(error.path, 'tree["é"]');
    // Firefox's stacks hold only frames.
    const isFirefox = globalThis.navigator?.userAgent.includes('Firefox');
    return (isFirefox ? `${error}` : error.stack).startsWith(
      'StructureError: tree["é"]: expected a leaf',
    );
  });
});

test('errors leak neither their arguments nor themselves', () => {
  const fail = mismatch('k'.repeat(20_000));
  assert.throws(fail, StructureError);
  const before = heap.buffer.byteLength;
  for (let sent = 0; sent < before; sent += 40_000) assert.throws(fail, StructureError);
  assert.equal(heap.buffer.byteLength, before);
});

test("errors do not use up the core's stack of 1 MB", () => {
  for (let count = 0; count < 8000; count++) assert.throws(mismatch('k'), StructureError);
  assert.equal(String(nest.structure({ k: 1 })), '{k: *}');
});
