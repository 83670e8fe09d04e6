import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { readOps } from '../../tools/generate-ops.js';
import { cases } from './cases.js';
import { cpu, testConformance } from './suite.js';

test('every op has a row in the conformance table', () => {
  const names = readOps().map(({ name }) => name);
  assert.deepEqual(new Set(cases.map(({ op }) => op)), new Set(names));
});

test('the manual names every op', () => {
  const manual = readFileSync(new URL('../../docs/ops.md', import.meta.url), 'utf8');
  const isNamed = ({ name }) => manual.includes(`\`${name}(`);
  assert.deepEqual(
    readOps().filter((op) => !isNamed(op)),
    [],
  );
});

testConformance(cpu);
