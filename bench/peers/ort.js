// ONNX Runtime Web on its WebAssembly back end.
import * as ort from 'onnxruntime-web';

/**
 * A session of `[operator, inputs, output, attributes?]` nodes. `inputs` maps names to tensors like
 * those to come, and `constants` names to floats or to lists of integers. The last node gives the
 * result.
 */
async function session({ inputs, constants = {}, nodes }) {
  const { onnx } = (await import('onnx-proto')).default;
  const { FLOAT, DOUBLE, INT32, INT64, BOOL } = onnx.TensorProto.DataType;
  const { STRING, INT, INTS } = onnx.AttributeProto.AttributeType;
  const elementTypes = { float32: FLOAT, float64: DOUBLE, int32: INT32, bool: BOOL };
  const described = ([name, { type, dims }]) => {
    const shape = { dim: dims.map((dimValue) => ({ dimValue })) };
    return { name, type: { tensorType: { elemType: elementTypes[type], shape } } };
  };
  const initializer = ([name, value]) =>
    Array.isArray(value)
      ? { name, dataType: INT64, dims: [value.length], int64Data: value }
      : { name, dataType: FLOAT, floatData: [value] };
  const attribute = ([name, value]) => {
    if (Array.isArray(value)) return { name, type: INTS, ints: value };
    if (typeof value === 'number') return { name, type: INT, i: value };
    return { name, type: STRING, s: new TextEncoder().encode(value) };
  };
  const graph = {
    input: Object.entries(inputs).map(described),
    output: [{ name: nodes.at(-1)[2] }],
    initializer: Object.entries(constants).map(initializer),
    node: nodes.map(([opType, input, output, attributes = {}]) => ({
      opType,
      input,
      output: [output],
      attribute: Object.entries(attributes).map(attribute),
    })),
  };
  const model = onnx.ModelProto.encode({ irVersion: 9, opsetImport: [{ version: 20 }], graph });
  return ort.InferenceSession.create(model.finish(), { executionProviders: ['wasm'] });
}

export function load(threads = 1) {
  if (globalThis.document)
    ort.env.wasm.wasmPaths = '/bench/peers/node_modules/onnxruntime-web/dist/';
  ort.env.wasm.numThreads = threads;
  return {
    api: { session, Tensor: ort.Tensor },
    tensor: (data, shape) => new ort.Tensor(data, shape),
    read: (tensor) => tensor.data,
    release: (tensor) => tensor.dispose(),
  };
}
