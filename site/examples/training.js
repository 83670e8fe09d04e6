import * as tj from 'treejit';
import { inspect } from 'treejit/inspector';

const loss = (net, x, y) => {
  const hidden = x.matmul(net.w).add(net.b).tanh();
  const error = hidden.matmul(net.v).sub(y);
  return error.mul(error).mean();
};

const step = tj.jit(function step(net, x, y) {
  const [value, grads] = tj.valueAndGrad(loss)(net, x, y);
  const descend = (p, g) => p.sub(g.mul(0.02));
  return [value, tj.nest.map(descend, net, grads)];
});

const x = tj.linspace(-3, 3, 2048).reshape([2048, 1]);
const y = x.sin();
let net = {
  w: tj.linspace(-2, 2, 32).reshape([1, 32]),
  b: tj.arange(32).astype('float32').sin(),
  v: tj.zeros([32, 1]),
};

for (let i = 0; i <= 200; i++) {
  let value;
  [value, net] = step(net, x, y);
  if (i % 50 === 0) console.log(i, value.item());
}
await inspect(net);
