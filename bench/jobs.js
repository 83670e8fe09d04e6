// What a host can be asked to do in a fresh process. Each job is `(name, library, argument)`.
import { measure } from './measure.js';
import { allRows } from './rows/index.js';

export const jobs = {
  timeRow: (name, library, row) => measure(allRows[row], name, library),
  timeCases: async (...args) => (await import('./wide/time-cases.js')).timeCases(...args),
};
