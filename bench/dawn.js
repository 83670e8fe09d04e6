// Loaded with --import, it gives Node the WebGPU that a browser has.
import { create, globals } from '../tests/gpu/webgpu.js';

Object.assign(globalThis, globals);
navigator.gpu = create([]);
