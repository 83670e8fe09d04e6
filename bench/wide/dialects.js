// How each library runs a formula of tensor-cases.js. A form is `(library, formula, operands)`, and
// gives a function that computes the result. A peer that lacks an op or a dtype throws.

const upload = ({ tensor }, operands) => operands.map(({ data, shape }) => tensor(data, shape));

// Adds `overrides` to the names that the library spells as treejit does.
const dialect = (api, overrides) => Object.setPrototypeOf(overrides, { ...api });

function treejitForm(wrap) {
  return (library, formula, operands) => {
    const args = upload(library, operands).map((x) => (x.dtype === 'uint8' ? x.astype('bool') : x));
    const f = wrap(library.api, (...xs) => formula(library.api, ...xs));
    return { run: () => f(...args), args };
  };
}

function tfjs(library, formula, operands) {
  const tf = library.api;
  if (operands.some(({ data }) => data instanceof Float64Array)) throw new Error('No float64.');
  const scalars = new Map();
  const scalar = (value, dtype) =>
    scalars.get(value) ?? scalars.set(value, tf.keep(tf.scalar(value, dtype))).get(value);
  const reduce = (f) => (x, axis, options) => f(x, axis, options?.keepDims);
  const pool = (f) => (x, size, options) => f(x, size, options.stride, 'valid');
  const ascending = (x) => tf.topk(tf.neg(x), x.shape.at(-1));
  const m = dialect(tf, {
    mul: (x, y) => tf.mul(x, typeof y === 'number' ? scalar(y, x.dtype) : y),
    clip: tf.clipByValue,
    floorDivide: tf.floorDiv,
    remainder: tf.mod,
    astype: tf.cast,
    flip: tf.reverse,
    argmax: tf.argMax,
    cumulativeSum: tf.cumsum,
    take: tf.gather,
    matmul: tf.matMul,
    sum: reduce(tf.sum),
    mean: reduce(tf.mean),
    var: (x, axis) => tf.moments(x, axis).variance,
    slice: (x, starts, stops) =>
      tf.slice(
        x,
        starts,
        starts.map((start, axis) => stops[axis] - start),
      ),
    sort: (x) => tf.neg(ascending(x).values),
    argsort: (x) => ascending(x).indices,
    nn: dialect(tf, {
      conv: (x, w, { stride = 1, padding }) => tf.conv2d(x, w, stride, padding.toLowerCase()),
      maxPool: pool(tf.maxPool),
      avgPool: pool(tf.avgPool),
    }),
  });
  const args = operands.map(({ data, shape }) =>
    tf.tensor(data.slice(), shape, data instanceof Uint8Array ? 'bool' : undefined),
  );
  return { run: () => tf.tidy(() => formula(m, ...args)), args };
}

function jax({ api: { numpy, nn, lax, jit, grad } }, formula, operands) {
  // Its ops consume their arguments, and a formula may use one twice.
  const keep = (x) => (Array.isArray(x) ? x.map(keep) : (x?.ref ?? x));
  const keeping = (names) =>
    new Proxy(names, {
      get: (_, name) =>
        name === 'nn' ? names.nn : (...args) => names[name].call(undefined, ...args.map(keep)),
    });
  const [first, last] = [(x) => x.transpose([0, 3, 1, 2]), (x) => x.transpose([0, 2, 3, 1])];
  const pool = (f) => (x, size, options) =>
    last(lax.reduceWindow(first(x), f, [size, size], [options.stride, options.stride]));
  const conv = (x, w, { stride = 1, padding }) =>
    last(lax.conv(first(x), w.transpose([3, 2, 0, 1]), [stride, stride], padding));
  const m = keeping({
    ...numpy,
    sub: numpy.subtract,
    mul: numpy.multiply,
    div: numpy.trueDivide,
    grad,
    neg: numpy.negative,
    concat: numpy.concatenate,
    var: numpy.var_,
    erf: lax.erf,
    // Its constants are lazy, and fill no memory.
    onesLike: undefined,
    cumulativeSum: numpy.cumsum,
    sum: (x, axis, options) => numpy.sum(x, axis, { keepdims: options?.keepDims }),
    mean: (x, axis, options) => numpy.mean(x, axis, { keepdims: options?.keepDims }),
    slice: (x, starts, stops) => x.slice(...starts.map((start, axis) => [start, stops[axis]])),
    nn: keeping({ ...nn, conv, maxPool: pool(numpy.max), avgPool: pool(numpy.mean) }),
  });
  const args = operands.map(({ data, shape }) =>
    data instanceof Uint8Array
      ? numpy.array(Int32Array.from(data), { shape, dtype: 'bool' })
      : numpy.array(data, { shape, dtype: data.constructor.name.slice(0, -5).toLowerCase() }),
  );
  const f = jit((...xs) => formula(m, ...xs));
  return { run: () => f(...args.map(keep)), args };
}

// Here a formula builds a graph, whose values are names.
async function ort({ api: { session, Tensor } }, formula, operands) {
  const [nodes, constants] = [[], {}];
  const node = (operator, inputs, attributes) =>
    nodes[nodes.push([operator, inputs, `v${nodes.length}`, attributes]) - 1][2];
  const constant = (value) => {
    const name = `c${Object.keys(constants).length}`;
    constants[name] = value;
    return name;
  };
  const direct =
    (operator) =>
    (...xs) =>
      node(operator, xs);
  const all = (names) =>
    Object.fromEntries(
      names.split(' ').map((name) => [name, direct(name[0].toUpperCase() + name.slice(1))]),
    );
  const reduce = (operator) => (x, axis, options) =>
    node(operator, axis === undefined ? [x] : [x, constant([axis].flat())], {
      keepdims: options?.keepDims ? 1 : 0,
    });
  const transpose = (x, perm) => node('Transpose', [x], { perm });
  // ONNX has channels first. Its optimiser folds the transposes where its kernels allow.
  const windowed = (operator, x, rest, { stride = 1, padding }, attributes) => {
    const autoPad = padding === 'SAME' ? 'SAME_UPPER' : 'VALID';
    const options = { strides: [stride, stride], auto_pad: autoPad, ...attributes };
    return transpose(node(operator, [transpose(x, [0, 3, 1, 2]), ...rest], options), [0, 2, 3, 1]);
  };
  const pool = (operator) => (x, size, options) =>
    windowed(operator, x, [], options, { kernel_shape: [size, size] });
  const m = {
    ...all('add sub mul div neg less where exp log sqrt pow sin tan atan tanh erf floor'),
    maximum: direct('Max'),
    logicalAnd: direct('And'),
    logicalNot: direct('Not'),
    transpose,
    matmul: direct('MatMul'),
    sum: reduce('ReduceSum'),
    mean: reduce('ReduceMean'),
    max: reduce('ReduceMax'),
    expandDims: (x, axis) => node('Unsqueeze', [x, constant([axis])]),
    square: (x) => node('Mul', [x, x]),
    concat: (xs, axis) => node('Concat', xs, { axis }),
    tile: (x, counts) => node('Tile', [x, constant(counts)]),
    take: (x, indices, axis) => node('Gather', [x, indices], { axis }),
    argmax: (x, axis) => node('ArgMax', [x], { axis, keepdims: 0 }),
    cumulativeSum: (x, axis) => node('CumSum', [x, constant([axis])]),
    nn: {
      ...all('relu sigmoid softmax logSoftmax'),
      conv: (x, w, options) => windowed('Conv', x, [transpose(w, [3, 2, 0, 1])], options),
      maxPool: pool('MaxPool'),
      avgPool: pool('AveragePool'),
    },
  };
  const args = operands.map(({ data, shape }) =>
    data instanceof Uint8Array ? new Tensor('bool', data, shape) : new Tensor(data, shape),
  );
  const inputs = Object.fromEntries(args.map((x, index) => [`x${index}`, x]));
  const result = formula(m, ...Object.keys(inputs));
  const model = await session({ inputs, constants, nodes });
  return { run: async () => (await model.run(inputs))[result], args, close: () => model.release() };
}

/** For each library, its forms by the name of their column. */
export const tensorForms = {
  treejit: {
    eager: treejitForm(
      (tj, f) =>
        (...xs) =>
          tj.tidy(() => f(...xs)),
    ),
    jit: treejitForm((tj, f) => tj.jit(f)),
  },
  tfjs: { tfjs },
  jax: { jax },
  ort: { ort },
};
