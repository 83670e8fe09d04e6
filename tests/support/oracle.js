// A naive evaluator with treejit's op names, in double precision and sharing no code with it.
// Each result also carries `error`: how far a correct implementation may stray from it.

const ranking = ['bool', 'int32', 'float32', 'float64'];
const rounding = {
  bool: (x) => (x ? 1 : 0),
  int32: (x) => x | 0,
  float32: Math.fround,
  float64: (x) => x,
};
const epsilon = { bool: 0, int32: 0, float32: 2 ** -23, float64: 2 ** -52 };

const product = (sizes) => sizes.reduce((a, b) => a * b, 1);
const largest = (x) => x.data.reduce((top, v) => (Math.abs(v) > top ? Math.abs(v) : top), 0);
const promoted = (xs) => ranking[Math.max(...xs.map((x) => ranking.indexOf(x.dtype)))];

function forEachIndex(shape, visit) {
  const index = shape.map(() => 0);
  for (let count = product(shape); count > 0; count--) {
    visit(index);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
}

export function tensor(data, { shape, dtype }, error = 0) {
  const dim = (axis) => shape[axis];
  return { data: Array.from(data, rounding[dtype]), shape, dtype, error, dim };
}

function build(shape, dtype, error, element) {
  const data = [];
  forEachIndex(shape, (index) => data.push(element(index)));
  return tensor(data, { shape, dtype }, error);
}

// Reads with broadcasting: missing leading axes and axes of size 1 ignore the index.
function at(x, index) {
  const skipped = index.length - x.shape.length;
  let flat = 0;
  x.shape.forEach((size, axis) => (flat = flat * size + (size === 1 ? 0 : index[skipped + axis])));
  return x.data[flat];
}

function broadcastShape(shapes) {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return Array.from({ length: rank }, (_, axis) => {
    return shapes.map((shape) => shape[axis - rank + shape.length] ?? 1).find((n) => n !== 1) ?? 1;
  });
}

// `slope` bounds how much an operand's error grows. `ulps` is 0 for correctly rounded ops, which
// must then match exactly as long as their operands do.
function elementwise(f, { slope = () => 1, ulps = 0, dtype } = {}) {
  return (...operands) => {
    const common = promoted(operands.filter((x) => typeof x !== 'number'));
    const xs = operands.map((x) =>
      typeof x === 'number' ? tensor([x], { shape: [], dtype: common }) : x,
    );
    const result = build(broadcastShape(xs.map((x) => x.shape)), dtype ?? common, 0, (index) =>
      f(...xs.map((x) => rounding[common](at(x, index))), common),
    );
    const inherited = xs.reduce((total, x) => total + x.error, 0) * slope(...xs.map(largest));
    const own = (ulps || (inherited > 0 ? 1 : 0)) * epsilon[result.dtype] * largest(result);
    return { ...result, error: inherited + own };
  };
}

const elementary = (f, slope = () => 1) => elementwise(f, { slope, ulps: 5 });
const floorQuotient = (a, b) => (b === 0 ? 0 : Math.floor(a / b));

export const add = elementwise((a, b) => a + b);
export const sub = elementwise((a, b) => a - b);
export const mul = elementwise((a, b, dtype) => (dtype === 'int32' ? Math.imul(a, b) : a * b), {
  slope: (a, b) => a + b,
});
// Programs divide by, and take roots and logarithms of, only numbers from 1 up.
export const div = elementwise((a, b) => a / b, { slope: (a) => 1 + a });
export const sqrt = elementwise(Math.sqrt);
export const log = elementary(Math.log);
export const log1p = elementary(Math.log1p);
export const pow = elementary(Math.pow, (a, b) => (a + b + 1) * a ** b);
export const exp = elementary(Math.exp, Math.exp);
export const expm1 = elementary(Math.expm1, Math.exp);
export const sin = elementary(Math.sin);
export const cos = elementary(Math.cos);
export const tanh = elementary(Math.tanh);
export const atan = elementary(Math.atan);
export const asinh = elementary(Math.asinh);
export const neg = elementwise((a) => -a);
export const abs = elementwise(Math.abs);
export const floor = elementwise(Math.floor);
export const maximum = elementwise((a, b) => Math.max(a, b));
export const minimum = elementwise((a, b) => Math.min(a, b));
export const floorDivide = elementwise(floorQuotient);
export const remainder = elementwise((a, b) => (b === 0 ? 0 : a - b * floorQuotient(a, b)));
export const less = elementwise((a, b) => a < b, { dtype: 'bool' });
export const greaterEqual = elementwise((a, b) => a >= b, { dtype: 'bool' });
export const equal = elementwise((a, b) => a === b, { dtype: 'bool' });
export const where = elementwise((test, a, b) => (test ? a : b));

export function astype(x, dtype) {
  const saturated = (v) => Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, v));
  const data = dtype === 'int32' ? x.data.map(saturated) : x.data;
  return tensor(data, { shape: x.shape, dtype }, x.error && x.error + epsilon[dtype] * largest(x));
}

const moved = (x, shape, source) => build(shape, x.dtype, x.error, (index) => at(x, source(index)));

export const broadcastTo = (x, shape) => moved(x, shape, (index) => index);

export function reshape(x, shape) {
  const known = product(shape.filter((size) => size !== -1));
  const sizes = shape.map((size) => (size === -1 ? x.data.length / known : size));
  return tensor(x.data, { shape: sizes, dtype: x.dtype }, x.error);
}

export function transpose(x, axes) {
  const shape = axes.map((axis) => x.shape[axis]);
  return moved(x, shape, (index) => x.shape.map((_, axis) => index[axes.indexOf(axis)]));
}

export function slice(x, starts, stops, steps) {
  const picks = x.shape.map((size, axis) =>
    Array.from({ length: size }, (_, position) => position)
      .slice(starts[axis], stops[axis])
      .filter((_, position) => position % steps[axis] === 0),
  );
  const shape = picks.map((positions) => positions.length);
  return moved(x, shape, (index) => index.map((position, axis) => picks[axis][position]));
}

export const flip = (x, axis) =>
  moved(x, x.shape, (index) => index.with(axis, x.shape[axis] - 1 - index[axis]));

const wrapped = (position, size) => (position < 0 ? position + size : position);

export function take(x, indices, axis) {
  const size = x.shape[axis];
  const rank = indices.shape.length;
  return moved(x, x.shape.toSpliced(axis, 1, ...indices.shape), (index) => {
    const position = wrapped(at(indices, index.slice(axis, axis + rank)), size);
    return index.toSpliced(axis, rank, Math.max(0, Math.min(size - 1, position)));
  });
}

export function concat(xs, axis) {
  const [first, second] = xs;
  const split = first.shape[axis];
  const shape = first.shape.with(axis, split + second.shape[axis]);
  return build(shape, promoted(xs), first.error + second.error, (index) =>
    index[axis] < split ? at(first, index) : at(second, index.with(axis, index[axis] - split)),
  );
}

export function stack(xs, axis) {
  return concat(
    xs.map((x) => reshape(x, x.shape.toSpliced(axis, 0, 1))),
    axis,
  );
}

function reduce(x, axes, { keepDims } = {}, dtype, combine) {
  const kept = x.shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
  const row = x.shape.map((size, axis) => (axes.includes(axis) ? size : 1));
  const result = build(kept, dtype, x.error, (index) => {
    const values = [];
    forEachIndex(row, (offset) =>
      values.push(
        at(
          x,
          index.map((p, axis) => p + offset[axis]),
        ),
      ),
    );
    return combine(values);
  });
  return keepDims
    ? result
    : reshape(
        result,
        kept.filter((_, axis) => !axes.includes(axis)),
      );
}

const total = (values, dtype) =>
  values.reduce((a, b) => (dtype === 'int32' ? (a + b) | 0 : a + b), 0);
const summingError = (x, count) => count * (x.error + 8 * epsilon[x.dtype] * largest(x));

export function sum(x, axes, options) {
  const dtype = x.dtype === 'bool' ? 'int32' : x.dtype;
  const result = reduce(x, axes, options, dtype, (values) => total(values, dtype));
  return { ...result, error: summingError(x, product(axes.map((axis) => x.shape[axis]))) };
}

export function mean(x, axes, options) {
  const result = reduce(x, axes, options, x.dtype, (values) => total(values) / values.length);
  return { ...result, error: summingError(x, 2) };
}

const extreme = (pick, start) => (x, axes, options) =>
  reduce(x, axes, options, x.dtype, (values) => values.reduce((a, b) => pick(a, b), start));
export const max = extreme(Math.max, -Infinity);
export const min = extreme(Math.min, Infinity);

export const argmax = (x, axis) =>
  reduce(x, [axis], {}, 'int32', (values) => values.indexOf(Math.max(...values)));

function alongAxis(x, axis, error, transform) {
  return build(x.shape, x.dtype, error, (index) => {
    const line = Array.from({ length: x.shape[axis] }, (_, p) => at(x, index.with(axis, p)));
    return transform(line, index[axis]);
  });
}

export const sort = (x, axis) =>
  alongAxis(x, axis, x.error, (line, position) => line.sort((a, b) => a - b)[position]);

export const cumulativeSum = (x, axis) =>
  alongAxis(x, axis, summingError(x, x.shape[axis]), (line, position) =>
    total(line.slice(0, position + 1), x.dtype),
  );

export function scatterAdd(x, indices, updates, axis) {
  const error = x.error + summingError(updates, indices.data.length) + summingError(x, 4);
  return build(x.shape, x.dtype, error, (index) => {
    const landed = indices.data.map((position, k) =>
      wrapped(position, x.shape[axis]) === index[axis] ? at(updates, index.with(axis, k)) : 0,
    );
    return total([at(x, index), ...landed], x.dtype);
  });
}

export function matmul(a, b) {
  const rows = reshape(a, [...a.shape, 1]);
  const columns = reshape(b, b.shape.toSpliced(-2, 0, 1));
  const products = mul(rows, columns);
  return sum(products, [products.shape.length - 2]);
}

export const cond = (test, onTrue, onFalse) => (test.data[0] ? onTrue() : onFalse());

export function whileLoop(test, body, state) {
  while (test(state).data[0]) state = body(state);
  return state;
}

// For one tensor of rows, and outputs of the same shape and dtype as a row.
export function scan(step, state, xs, { reverse }) {
  const [count, ...shape] = xs.shape;
  const ys = [];
  for (let turn = 0; turn < count; turn++) {
    const row = reverse ? count - 1 - turn : turn;
    [state, ys[row]] = step(
      state,
      moved(xs, shape, (index) => [row, ...index]),
    );
  }
  const error = Math.max(0, ...ys.map((y) => y.error));
  return [
    state,
    tensor(
      ys.flatMap((y) => y.data),
      xs,
      error,
    ),
  ];
}

export const nn = {
  relu: (x) => maximum(x, 0),
  softmax(x, axis) {
    const error = 2 * x.error + epsilon[x.dtype] * (16 + 4 * largest(x));
    return alongAxis(x, axis, error, (line, position) => {
      const top = Math.max(...line);
      return Math.exp(line[position] - top) / total(line.map((v) => Math.exp(v - top)));
    });
  },
};
