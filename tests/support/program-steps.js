// The steps that random programs are made of. Each gets a generator, a value `x` and a way to find
// other values, and gives the new value's type and code, or nothing if it does not suit `x`.
//
// A size is a number, or a label that stands for the same size wherever it appears. A value is
// `exact` if every implementation must give the same bits; only those may feed a step with a jump.

const isFloat = (x) => x.dtype.startsWith('float');
const isNumeric = (x) => x.dtype !== 'bool';
const isFixed = (size) => typeof size === 'number';
const axesOf = (x) => x.shape.map((_, axis) => axis);
const sameShape = (a, b) => String(a) === String(b);
const plus = (a, b) => (isFixed(a) && isFixed(b) ? a + b : `(${a}+${b})`);

function broadcast(a, b) {
  const [long, short] = a.length >= b.length ? [a, b] : [b, a];
  const shape = long.map((size, axis) => {
    const other = short[axis - long.length + short.length] ?? 1;
    if (other === 1 || other === size) return size;
    return size === 1 ? other : null;
  });
  return shape.includes(null) ? null : shape;
}

const fitsWith = (x) => (y) => y.dtype === x.dtype && broadcast(x.shape, y.shape) !== null;
const aboveOne = (lib, x) => lib.add(lib.abs(x), 1);

const smooth = {
  tanh: (lib, x) => lib.tanh(x),
  sin: (lib, x) => lib.sin(x),
  cos: (lib, x) => lib.cos(x),
  atan: (lib, x) => lib.atan(x),
  asinh: (lib, x) => lib.asinh(x),
  exp: (lib, x) => lib.exp(lib.sin(x)),
  expm1: (lib, x) => lib.expm1(lib.tanh(x)),
  log: (lib, x) => lib.log(aboveOne(lib, x)),
  log1p: (lib, x) => lib.log1p(lib.mul(x, x)),
  pow: (lib, x) => lib.pow(lib.add(lib.cos(x), 2), 1.3),
};

function unary({ pick }, x) {
  if (!isNumeric(x)) return null;
  const number = isFloat(x) ? pick([0.3, -1.7, 2, 1]) : pick([3, -2, 1000]);
  const forms = {
    neg: (lib, a) => lib.neg(a),
    abs: (lib, a) => lib.abs(a),
    relu: (lib, a) => lib.nn.relu(a),
    scale: (lib, a) => lib.mul(a, number),
    shift: (lib, a) => lib.sub(number, a),
    ...(isFloat(x) && { sqrt: (lib, a) => lib.sqrt(aboveOne(lib, a)) }),
    ...(isFloat(x) && x.exact && { floor: (lib, a) => lib.floor(a) }),
  };
  const name = pick(Object.keys(forms));
  return { name: `${name} ${number}`, run: forms[name] };
}

function elementary({ pick }, x) {
  const name = pick(Object.keys(smooth));
  return isFloat(x) && { name, run: smooth[name], exact: false };
}

function binary({ pick }, x, find) {
  if (!isNumeric(x)) return null;
  const y = find(fitsWith(x));
  const divisions = isFloat(x) ? ['div'] : ['floorDivide', 'remainder'];
  const name = pick(['add', 'add', 'sub', 'mul', 'mul', 'maximum', 'minimum', ...divisions]);
  const run = (lib, a, b) => lib[name](a, name === 'div' ? aboveOne(lib, b) : b);
  return { name, run, others: [y], shape: broadcast(x.shape, y.shape) };
}

function compare({ pick }, x, find) {
  if (!isNumeric(x) || !x.exact) return null;
  const y = find((other) => other.exact && fitsWith(x)(other));
  const name = pick(['less', 'greaterEqual', 'equal']);
  const run = (lib, a, b) => lib[name](a, b);
  return { name, run, others: [y], shape: broadcast(x.shape, y.shape), dtype: 'bool' };
}

function select(_, x, find) {
  const test = find((other) => other.dtype === 'bool' && broadcast(x.shape, other.shape));
  if (!test) return null;
  const y = find((other) => other.dtype === x.dtype && sameShape(x.shape, other.shape));
  const run = (lib, a, condition, b) => lib.where(condition, a, b);
  return { name: 'where', run, others: [test, y], shape: broadcast(x.shape, test.shape) };
}

function cast({ pick }, x, _, floats) {
  const dtype = pick(x.exact ? [...floats, 'int32', 'bool'] : floats);
  return { name: `astype ${dtype}`, run: (lib, a) => lib.astype(a, dtype), dtype };
}

function reduction({ pick, chance }, x) {
  const axes = chance(0.4) ? axesOf(x).slice(-1) : axesOf(x).filter(() => chance(0.6));
  const keepDims = chance(0.6);
  const isNeverEmpty =
    isNumeric(x) && axes.every((axis) => isFixed(x.shape[axis]) && x.shape[axis]);
  const name = pick(isNeverEmpty ? ['sum', 'max', 'min', isFloat(x) ? 'mean' : 'sum'] : ['sum']);
  return {
    name: `${name} [${axes}] ${keepDims}`,
    run: (lib, a) => lib[name](a, axes, { keepDims }),
    shape: x.shape.flatMap((size, axis) => (axes.includes(axis) ? (keepDims ? [1] : []) : [size])),
    dtype: isNumeric(x) ? x.dtype : 'int32',
    exact: !isFloat(x) || name === 'max' || name === 'min',
  };
}

function alongAxis({ pick, below }, x) {
  if (x.shape.length === 0 || !isNumeric(x)) return null;
  const axis = below(x.shape.length);
  const name = pick(['flip', 'sort', 'cumulativeSum', 'softmax', 'softmax', 'argmax']);
  const step = { name: `${name} ${axis}`, run: (lib, a) => (lib[name] ?? lib.nn[name])(a, axis) };
  if (name === 'softmax') return isFloat(x) && { ...step, exact: false };
  if (name === 'cumulativeSum') return { ...step, exact: !isFloat(x) };
  if (name !== 'argmax') return step;
  const suits = x.exact && isFixed(x.shape[axis]) && x.shape[axis] > 0;
  return suits && { ...step, shape: x.shape.toSpliced(axis, 1), dtype: 'int32' };
}

function permute({ shuffled }, x) {
  const axes = shuffled(axesOf(x));
  const shape = axes.map((axis) => x.shape[axis]);
  return { name: `transpose [${axes}]`, run: (lib, a) => lib.transpose(a, axes), shape };
}

function reshape({ pick, below }, x) {
  const axis = below(x.shape.length + 1);
  const sizes = (a) => axesOf(x).map((each) => a.dim(each));
  const replacing = (count, added) => ({
    name: `reshape ${axis} ${count} [${added}]`,
    run: (lib, a) => lib.reshape(a, sizes(a).toSpliced(axis, count, ...added)),
    shape: x.shape.toSpliced(axis, count, ...added),
  });
  const [size, next] = x.shape.slice(axis);
  const form = pick(['insert', 'split', 'merge', 'flatten', 'repeat']);
  if (form === 'insert') return x.shape.length < 4 && replacing(0, [1]);
  if (form === 'split') return size % 2 === 0 && x.shape.length < 4 && replacing(1, [2, size / 2]);
  if (form === 'merge') return isFixed(size) && isFixed(next) && replacing(2, [size * next]);
  if (form === 'flatten') {
    const count = x.shape.every(isFixed) ? x.shape.reduce((a, b) => a * b, 1) : x.shape.join('*');
    return { name: 'flatten', run: (lib, a) => lib.reshape(a, [-1]), shape: [count] };
  }
  const run = (lib, a) => lib.broadcastTo(a, [3, ...sizes(a)]);
  return x.shape.length < 3 && { name: 'repeat', run, shape: [3, ...x.shape] };
}

function slice({ pick }, x) {
  const whole = [0, 1e6, 1];
  const ranges = x.shape.map(() =>
    pick([whole, whole, [1, 1e6, 1], [0, -1, 1], [0, 1e6, 2], [-3, 9, 1]]),
  );
  const shape = x.shape.map((size, axis) => {
    const [start, stop, step] = ranges[axis];
    if (isFixed(size)) return Math.ceil(Array(size).slice(start, stop).length / step);
    return ranges[axis] === whole ? size : `${size}[${ranges[axis].join(':')}]`;
  });
  const bounds = [0, 1, 2].map((part) => ranges.map((range) => range[part]));
  return { name: `slice ${ranges.join(' ')}`, run: (lib, a) => lib.slice(a, ...bounds), shape };
}

function join({ below, chance }, x, find) {
  const stacks = x.shape.length === 0 || (x.shape.length < 4 && chance(0.4));
  const axis = below(x.shape.length + (stacks ? 1 : 0));
  const rest = (value) => (stacks ? value.shape : value.shape.with(axis, 0));
  const y = find(
    (other) =>
      other.dtype === x.dtype &&
      other.shape.length === x.shape.length &&
      sameShape(rest(x), rest(other)),
  );
  const name = stacks ? 'stack' : 'concat';
  const shape = stacks
    ? x.shape.toSpliced(axis, 0, 2)
    : x.shape.with(axis, plus(x.shape[axis], y.shape[axis]));
  return {
    name: `${name} ${axis}`,
    run: (lib, a, b) => lib[name]([a, b], axis),
    others: [y],
    shape,
  };
}

function gather({ below, chance }, x, find) {
  const axis = below(x.shape.length);
  const scatters = isNumeric(x) && chance(0.4);
  const suits = ({ shape }) => (scatters ? shape.length === 1 : shape.length + x.shape.length < 5);
  const indices = find((other) => other.dtype === 'int32' && suits(other));
  if (!indices || !isFixed(x.shape[axis]) || x.shape[axis] === 0) return null;
  const taken = (lib, a, positions) => lib.take(a, positions, axis);
  if (!scatters) {
    const shape = x.shape.toSpliced(axis, 1, ...indices.shape);
    return { name: `take ${axis}`, run: taken, others: [indices], shape };
  }
  const run = (lib, a, positions) => lib.scatterAdd(a, positions, taken(lib, a, positions), axis);
  return { name: `scatterAdd ${axis}`, run, others: [indices], exact: !isFloat(x) };
}

function matmul(_, x, find) {
  if (x.shape.length < 2 || !isNumeric(x)) return null;
  const batchWith = (y) => broadcast(x.shape.slice(0, -2), y.shape.slice(0, -2));
  const inner = x.shape.at(-1);
  const y = find(
    (other) =>
      other.dtype === x.dtype &&
      other.shape.length >= 2 &&
      other.shape.slice(-2).includes(inner) &&
      batchWith(other),
  );
  const flips = y.shape.at(-2) !== inner;
  const flipped = axesOf(y).toSpliced(-2, 2, y.shape.length - 1, y.shape.length - 2);
  return {
    name: `matmul ${flips}`,
    run: (lib, a, b) => lib.matmul(a, flips ? lib.transpose(b, flipped) : b),
    others: [y],
    shape: [...batchWith(y), x.shape.at(-2), y.shape.at(flips ? -2 : -1)],
    exact: !isFloat(x),
  };
}

// The bodies contract, which keeps the oracle's bounds tight over several turns.
const turnOf = (lib, state, y) => lib.add(lib.mul(state, 0.5), lib.mul(y, 0.25));
const isPositive = (lib, x) => lib.less(0, lib.sum(lib.astype(lib.less(0, x), 'int32'), axesOf(x)));
const sameType = (x) => (y) => y.dtype === x.dtype && sameShape(x.shape, y.shape);

function branch(_, x, find) {
  const test = find((other) => other.exact && isNumeric(other));
  if (!isNumeric(x)) return null;
  const run = (lib, a, b, c) =>
    lib.cond(
      isPositive(lib, lib.sub(c, 1)),
      () => lib.sub(lib.abs(a), b),
      () => b,
    );
  return { name: 'cond', run, others: [find(sameType(x)), test] };
}

function scan({ chance }, x, find) {
  if (!isFloat(x) || x.shape.length === 0) return null;
  const [reverse, stacks] = [chance(0.5), chance(0.5)];
  const row = x.shape.slice(1);
  const y = find(
    (other) => other.dtype === x.dtype && sameShape(broadcast(row, other.shape) ?? '-', row),
  );
  const run = (lib, a, b) => {
    const step = (state, element) => [
      lib.add(turnOf(lib, state, b ?? element), element),
      lib.neg(state),
    ];
    return lib.scan(step, lib.sum(a, [0]), a, { reverse })[stacks ? 1 : 0];
  };
  const shape = stacks ? x.shape : row;
  return { name: `scan ${reverse} ${stacks}`, run, others: y ? [y] : [], shape, exact: false };
}

// No derivative goes through it, so its state is integers.
function whileLoop(_, x, find) {
  if (x.dtype !== 'int32') return null;
  const limit = find((other) => other.dtype === 'int32');
  const run = (lib, a, b) => {
    const turns = lib.remainder(lib.sum(b, axesOf(limit)), 5);
    const body = ([left, state]) => [
      lib.sub(left, 1),
      lib.add(lib.mul(state, 3), lib.sub(a, left)),
    ];
    return lib.whileLoop(([left]) => lib.less(0, left), body, [turns, a])[1];
  };
  return { name: 'whileLoop', run, others: [limit] };
}

// Repeats make a step likelier.
export const steps = [
  [unary, unary, elementary, elementary, binary, binary, binary, binary, binary, binary],
  [compare, select, cast, reduction, reduction, reduction, alongAxis, permute, reshape],
  [slice, join, gather, matmul, matmul],
].flat();

export const controlSteps = [branch, scan, whileLoop];
