// The manual's opening example, and a record of the WebAssembly that it had compiled.
export function runExample(tj) {
  const compiled = [];
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(Module, [bytes]) {
      const module = new Module(bytes);
      if (!Module.exports(module).some(({ kind }) => kind === 'table')) compiled.push([...bytes]);
      return module;
    },
  });

  const predict = tj.jit(function predict(params, x) {
    return params.layers.reduce((h, { w, b }) => h.matmul(w).add(b).tanh(), x);
  });
  const params = { layers: [{ w: tj.ones([4, 8]), b: tj.zeros([8]) }] };
  const results = [32, 7, 100, 64].map((n) => predict(params, tj.ones([n, 4])));

  return {
    shapes: results.map((result) => [...result.shape]),
    values: results.flatMap((result) => [...result.data()]),
    explanation: predict.explain(),
    kernelModules: compiled,
  };
}
