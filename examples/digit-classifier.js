// node examples/digit-classifier.js [--small]
import { loadDigits } from './digits/load.js';
import { trainClassifier } from './digits/train.js';

await trainClassifier(loadDigits(), { epochs: process.argv.includes('--small') ? 1 : 6 });
