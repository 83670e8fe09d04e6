import * as tj from 'treejit';
import { inspect } from 'treejit/inspector';

const shrink = (params, { rate }) =>
  tj.nest.map((p) => p.sub(p.mul(rate)), params);

const params = { w: tj.eye(8), b: tj.linspace(0, 1, 8) };
const rates = [0.5, 0.25, 0.125, 0.0625];

// A plain number is compiled into the trace,
// so each new rate means another one.
const slow = tj.jit(shrink, { name: 'slow' });
for (const rate of rates) slow(params, { rate });

// The cure: a tensor is an input, and one trace
// serves every rate.
const cured = tj.jit(shrink, { name: 'cured' });
for (const rate of rates) {
  cured(params, { rate: tj.scalar(rate) });
}

console.log(slow.explain());
console.log(cured.explain());
await inspect(params);
