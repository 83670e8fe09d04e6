import { after } from 'node:test';
import { openNativeGpu } from './native.js';
import { testConformanceOn, testRandomProgramsOn } from './suites.js';

const gpu = await openNativeGpu();
after(() => gpu.close());
testConformanceOn(gpu, 11);
testRandomProgramsOn(gpu, 15);
