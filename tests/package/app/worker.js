import * as tj from 'treejit';
import { runExample } from './example.js';

postMessage(runExample(tj));
