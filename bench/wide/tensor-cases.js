// Each case is [formula, ...operands]. A formula is written once, with treejit's names, and `m` is
// treejit or a peer's dialect. operands.js explains the operands.

const everySize = [10, 1e4, 1e7];
const floats = { float32: everySize, float64: [1e4] };
const numbers = { float32: everySize, float64: [10, 1e4], int32: [10, 1e4] };
const numbersInFull = { float32: everySize, float64: everySize, int32: everySize };
const middling = { float32: [10, 1e4, 1e6], float64: [1e4], int32: [1e4] };
const middlingFloats = { float32: [10, 1e4, 1e6], float64: [1e4] };
const singles = { float32: [10, 1e4, 1e6] };
const sized = { float32: [0] };

/** The op `name` on the operands, followed by `rest`. */
function op(name, ...rest) {
  const [first, second] = name.split('.');
  return (m, ...xs) => (second ? m[first][second] : m[first])(...xs, ...rest);
}

/** The gradient of the sum of a formula's squares by one operand. */
function gradient(formula, by = 0) {
  return (m, ...xs) => m.grad((x) => m.sum(m.square(formula(m, ...xs.with(by, x)))))(xs[by]);
}

const matmul = op('matmul');
const conv = op('nn.conv', { padding: 'SAME' });
const stridedConv = op('nn.conv', { padding: 'VALID', stride: 2 });
const maxPool = op('nn.maxPool', 2, { stride: 2 });
const overlappingPool = op('nn.maxPool', 3, { stride: 2 });
const avgPool = op('nn.avgPool', 2, { stride: 2 });
const dense = (m, x, w, b) => m.nn.relu(m.add(m.matmul(x, w), b));
const normalise = (m, x) => m.div(x, m.sqrt(m.sum(m.square(x), 1, { keepDims: true })));
const attention = (m, q, k, v) => m.matmul(m.nn.softmax(m.matmul(q, m.transpose(k, [0, 2, 1]))), v);
const standardise = (axes) => (m, x) => {
  const centred = m.sub(x, m.mean(x, axes, { keepDims: true }));
  return m.div(centred, m.sqrt(m.mean(m.square(centred), axes, { keepDims: true })));
};
const distances = (m, x, y) => m.sum(m.square(m.sub(m.expandDims(x, 1), y)), 2);
const [images, digits] = ['4,~28,~28,16', '~32,28,28,1'];

// prettier-ignore
const tables = [
  ['elementwise', numbersInFull, { add: [op('add'), 'n', 'n'] }],
  ['elementwise', numbers, {
    maximum: [op('maximum'), 'n', 'n'],
    less: [op('less'), 'n', 'n'],
    where: [op('where'), 'bool n', 'n', 'n'],
  }],
  ['elementwise', middling, {
    neg: [op('neg'), 'n'],
    'times a number': [op('mul', 3), 'n'],
    clip: [op('clip', 0, 1), 'n'],
    floorDivide: [op('floorDivide'), 'positive n', 'positive n'],
    remainder: [op('remainder'), 'positive n', 'positive n'],
  }],
  ['elementwise', singles, {
    logicalAnd: [op('logicalAnd'), 'bool n', 'bool n'],
    logicalNot: [op('logicalNot'), 'bool n'],
    'astype int32': [op('astype', 'int32'), 'n'],
    'bool to float32': [op('astype', 'float32'), 'bool n'],
  }],
  ['math', floats, { exp: [op('exp'), 'n'], div: [op('div'), 'n', 'positive n'] }],
  ['math', middlingFloats, {
    ...Object.fromEntries(
      ['sin', 'tan', 'atan', 'tanh', 'erf', 'floor', 'nn.sigmoid', 'nn.relu']
        .map((name) => [name, [op(name), 'n']])),
    log: [op('log'), 'positive n'],
    sqrt: [op('sqrt'), 'positive n'],
    pow: [op('pow'), 'positive n', 'n'],
    atan2: [op('atan2'), 'n', 'n'],
  }],
  ['layout', numbers, {
    'add a row': [op('add'), 'r,c', 'c'],
    transpose: [op('transpose', [1, 0]), 'r,c'],
    concat: [(m, x, y) => m.concat([x, y], 1), 'r,c', 'r,c'],
  }],
  ['layout', middling, {
    'add a column': [op('add'), 'r,c', 'r,1'],
    'add a transpose': [(m, x, y) => m.add(x, m.transpose(y, [1, 0])), 'r,c', 'c,r'],
    '[n,3] plus [3]': [op('add'), 't,3', '3'],
    '[n,4] times [n,1]': [op('mul'), 'q,4', 'q,1'],
    'transpose [n,3]': [op('transpose', [1, 0]), 't,3'],
    'transpose [3,n]': [op('transpose', [1, 0]), '3,t'],
    'permute 201': [op('transpose', [2, 0, 1]), 'i,j,k'],
    'permute 102': [op('transpose', [1, 0, 2]), 'i,j,k'],
    'stack columns': [(m, ...xs) => m.stack(xs, 1), 't', 't', 't'],
    'column of [n,4]': [(m, x) => m.slice(x, [0, 1], [x.shape[0], 2]), 'q,4'],
    pad: [op('pad', [[1, 2], [2, 1]]), 'r,c'],
    flip: [op('flip', 1), 'r,c'],
    tile: [op('tile', [2, 2]), 'r,c'],
  }],
  ['layout', singles, {
    reshape: [op('reshape', [-1]), 'r,c'],
    expandDims: [op('expandDims', 1), 'r,c'],
    'slice rows': [(m, x) => m.slice(x, [1, 0], x.shape), 'r,c'],
    'concat rows': [(m, x, y) => m.concat([x, y], 0), 'r,c', 'r,c'],
    onesLike: [op('onesLike'), 'n'],
    oneHot: [op('nn.oneHot', 10), 'below:10 q'],
  }],
  ['reduce', numbersInFull, { sum: [op('sum'), 'n'] }],
  ['reduce', numbers, {
    'sum axis 0': [op('sum', 0), 'r,c'],
    'sum axis 1': [op('sum', 1), 'r,c'],
    max: [op('max'), 'n'],
  }],
  ['reduce', middling, {
    'sum middle axis': [op('sum', 1), 'i,j,k'],
    'sum [n,3] axis 0': [op('sum', 0), 't,3'],
    'sum [n,3] axis 1': [op('sum', 1), 't,3'],
    'max [n,4] axis 1': [op('max', 1), 'q,4'],
    'max axis 0': [op('max', 0), 'r,c'],
    'argmax axis 0': [op('argmax', 0), 'r,c'],
    'argmax axis 1': [op('argmax', 1), 'r,c'],
    'cumulativeSum axis 0': [op('cumulativeSum', 0), 'r,c'],
    'cumulativeSum axis 1': [op('cumulativeSum', 1), 'r,c'],
  }],
  ['reduce', singles, {
    'any axis 0': [op('any', 0), 'bool 4,q'],
    all: [op('all'), 'bool n'],
    mean: [op('mean'), 'n'],
    'argmax of all': [op('argmax', 0), 'n'],
    'argmax [n,10]': [op('argmax', 1), 'q,10'],
    'cumulativeSum of all': [op('cumulativeSum', 0), 'n'],
    'standardise rows': [standardise([1]), 'r,c'],
    'standardise channels': [standardise([0, 1]), 'i,j,k'],
    'distances [n,3]': [distances, 'r,3', 'c,3'],
    'distances [n,32]': [distances, 'i,32', 'r,32'],
  }],
  ['reduce', middlingFloats, {
    'var axis 1': [op('var', 1), 'r,c'],
    softmax: [op('nn.softmax'), 'r,c'],
    'softmax [n,4]': [op('nn.softmax'), 'q,4'],
    'logSoftmax [n,10]': [op('nn.logSoftmax'), 'q,10'],
    'normalise [n,3]': [normalise, 't,3'],
  }],
  ['index', numbers, { 'take rows': [op('take', 0), 'r,c', 'below:r r'] }],
  ['index', middling, {
    take: [op('take', 0), 'n', 'below:n n'],
    'take columns': [op('take', 1), 'r,c', 'below:c c'],
    'take [n,3]': [op('take', 0), 't,3', 'below:t t'],
  }],
  ['index', { float32: [10, 1e4, 3e5], float64: [1e4], int32: [1e4] }, {
    sort: [op('sort'), 'n'],
    'sort [n,10]': [op('sort'), 'q,10'],
    'argsort rows': [op('argsort'), 'r,c'],
  }],
  ['product', { float32: [0], float64: [0], int32: [0] }, {
    '4x4': [matmul, '4,4', '4,4'],
    '~100 cubed': [matmul, '~100,~101', '~101,~102'],
    'matrix by vector': [matmul, '~1000,~1001', '~1001,1'],
    'vector by matrix': [matmul, '1,~1000', '~1000,~1001'],
    '[n,3] by [3,3]': [matmul, '~50000,3', '3,3'],
  }],
  ['product', sized, {
    '~30 cubed': [matmul, '~30,~31', '~31,~32'],
    '~500 cubed': [matmul, '~500,~501', '~501,~502'],
    '4 rows': [matmul, '4,~1000', '~1000,~1001'],
    '16 rows': [matmul, '16,~700', '~700,~701'],
    '10 columns': [matmul, '~1000,~128', '~128,10'],
    'inner product': [matmul, '1,~500000', '~500000,1'],
    'outer product': [matmul, '~500,1', '1,~501'],
    'Gram matrix': [(m, x) => m.matmul(m.transpose(x, [1, 0]), x), '~10000,~20'],
    '3 columns': [matmul, '~5000,~64', '~64,3'],
    '8 terms': [matmul, '~500,8', '8,~501'],
    'long terms': [matmul, '~12,~20000', '~20000,~13'],
    'transposed left': [(m, x, y) => m.matmul(m.transpose(x, [1, 0]), y), '~250,~251', '~250,~252'],
    'transposed right': [(m, x, y) => m.matmul(x, m.transpose(y, [1, 0])), '~250,~251', '~252,~251'],
    'batched 4x4': [matmul, '~4000,4,4', '~4000,4,4'],
    'batched ~16': [matmul, '~200,~16,~17', '~200,~17,~18'],
    'batched ~64': [matmul, '~16,~64,~65', '~16,~65,~66'],
    dense: [dense, '~64,~780', '~780,~128', '~128'],
    attention: [attention, '8,~128,64', '8,~128,64', '8,~128,64'],
  }],
  ['conv', sized, {
    '3x3, 16 to 32': [conv, images, '3,3,16,32'],
    '3x3, 64 to 64': [conv, '1,~28,~28,64', '3,3,64,64'],
    '3x3, 64 to 64 on 7x7': [conv, '~8,7,7,64', '3,3,64,64'],
    '1x1, 16 to 64': [conv, images, '1,1,16,64'],
    '3x3, 1 to 8': [conv, digits, '3,3,1,8'],
    '5x5, 1 to 1': [conv, '1,~300,~301,1', '5,5,1,1'],
    '3x3, 3 to 32, stride 2': [stridedConv, '1,~224,~224,3', '3,3,3,32'],
    maxPool: [maxPool, images],
    'maxPool, overlapping': [overlappingPool, images],
    'maxPool, 1 channel': [maxPool, digits],
    'maxPool, 64 channels': [overlappingPool, '2,~56,~57,64'],
    avgPool: [avgPool, images],
  }],
  ['gradient', middlingFloats, {
    tanh: [gradient(op('tanh')), 'n'],
    'broadcast row': [gradient(op('mul'), 1), 'r,c', 'c'],
    'max axis 1': [gradient(op('max', 1)), 'r,c'],
    softmax: [gradient(op('nn.softmax')), 'r,c'],
    'normalise [n,3]': [gradient((m, x, y) => m.mul(normalise(m, x), y)), 't,3', 't,3'],
    'standardise rows': [gradient((m, x, y) => m.mul(standardise([1])(m, x), y)), 'r,c', 'r,c'],
    'take rows': [gradient(op('take', 0)), 'r,c', 'below:r r'],
    cumulativeSum: [gradient(op('cumulativeSum', 1)), 'r,c'],
  }],
  ['gradient', { float32: [1e4] }, { sort: [gradient((m, x, y) => m.mul(m.sort(x), y)), 'n', 'n'] }],
  ['gradient', sized, {
    'dense by weights': [gradient(dense, 1), '~64,~780', '~780,~128', '~128'],
    'attention by keys': [gradient(attention, 1), '8,~64,32', '8,~64,32', '8,~64,32'],
    'conv by input': [gradient(conv), images, '3,3,16,32'],
    'conv by filters': [gradient(conv, 1), images, '3,3,16,32'],
    'conv 1 to 8 by filters': [gradient(conv, 1), digits, '3,3,1,8'],
    'strided conv by input': [gradient(stridedConv), images, '3,3,16,32'],
    maxPool: [gradient(maxPool), images],
    'maxPool, overlapping': [gradient(overlappingPool), images],
    avgPool: [gradient(avgPool), images],
  }],
];

export const tensorCases = tables.flatMap(([family, sizesByDtype, table]) =>
  Object.entries(table).flatMap(([title, [formula, ...operands]]) =>
    Object.entries(sizesByDtype).flatMap(([dtype, sizes]) =>
      sizes.map((n) => {
        const name = `${family}: ${title}, ${dtype}${n ? `, ${n.toLocaleString('en')}` : ''}`;
        return { name, family, formula, operands, dtype, n };
      }),
    ),
  ),
);
