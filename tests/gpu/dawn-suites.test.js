import { provider } from './dawn.js';
import { testConformanceOn, testRandomProgramsOn } from './suites.js';
import { tj } from './treejit.js';

const gpu = await tj.webgpu(provider);
testConformanceOn(gpu, 3);
testRandomProgramsOn(gpu, 30);
