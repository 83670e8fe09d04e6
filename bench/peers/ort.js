// ONNX Runtime Web on its WebAssembly back end.
import * as ort from 'onnxruntime-web';

/**
 * A session of `[operator, inputs, output, attributes?]` nodes. `inputs` maps names to shapes and
 * `constants` names to numbers. The last node gives the result.
 */
async function session({ inputs, constants = {}, nodes }) {
  const { onnx } = (await import('onnx-proto')).default;
  const float = onnx.TensorProto.DataType.FLOAT;
  const described = (name, shape) => ({
    name,
    type: {
      tensorType: {
        elemType: float,
        shape: shape && { dim: shape.map((dimValue) => ({ dimValue })) },
      },
    },
  });
  const graph = {
    input: Object.entries(inputs).map(([name, shape]) => described(name, shape)),
    output: [described(nodes.at(-1)[2])],
    initializer: Object.entries(constants).map(([name, value]) => ({
      name,
      dataType: float,
      floatData: [value],
    })),
    node: nodes.map(([opType, input, output, attributes = {}]) => ({
      opType,
      input,
      output: [output],
      attribute: Object.entries(attributes).map(([name, text]) => ({
        name,
        type: onnx.AttributeProto.AttributeType.STRING,
        s: new TextEncoder().encode(text),
      })),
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
    api: { session },
    tensor: (data, shape) => new ort.Tensor(data, shape),
    read: (tensor) => tensor.data,
    release: (tensor) => tensor.dispose(),
  };
}
