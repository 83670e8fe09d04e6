// The libraries that are timed. The `load(threads)` of each `adapter` gives:
//   api                  the library's own exports
//   tensor(data, shape)  a tensor from a typed array
//   read(tensor)         its elements; the tensor is freed
//   release(tensor)      waits until it is computed, and frees it
// That of a `gpuAdapter` reads asynchronously, never waits in `release`, and also gives:
//   idle()               waits until all that was released is computed
export const libraries = {
  treejit: { title: 'treejit', adapter: 'treejit.js', gpuAdapter: 'treejit-webgpu.js' },
  plain: { title: 'Plain JS', adapter: 'plain.js' },
  jax: { title: 'jax-js', adapter: 'peers/jax.js', gpuAdapter: 'peers/jax-webgpu.js' },
  tfjs: { title: 'TF.js', adapter: 'peers/tfjs.js' },
  ort: { title: 'ORT', adapter: 'peers/ort.js' },
};

export const librariesOn = (host, names) =>
  names.filter((name) => !host.gpuTargets || libraries[name].gpuAdapter);
