import * as tj from 'treejit';
import { runExample } from './example.js';

globalThis.outcome = runExample(tj);
