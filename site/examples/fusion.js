import * as tj from 'treejit';

// Nodes of one colour run as one kernel.
// Click one to read its code.
const classify = tj.jit(function classify(net, x) {
  const hidden = x.matmul(net.w1).add(net.b1).tanh();
  return tj.nn.softmax(hidden.matmul(net.w2));
});

const net = {
  w1: tj.ones([16, 64]),
  b1: tj.zeros([64]),
  w2: tj.ones([64, 4]),
};

console.log(classify(net, tj.ones([2, 16])));
