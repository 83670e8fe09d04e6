import * as tj from 'treejit';
import { runExample } from './example.js';

console.log(JSON.stringify(runExample(tj)));
