// The libraries that are timed. The `load()` of each `adapter` gives:
//   api                  the library's own exports
//   tensor(data, shape)  a tensor from a typed array
//   read(tensor)         its elements; the tensor is freed
//   release(tensor)      waits until it is computed, and frees it
export const libraries = {
  treejit: { title: 'treejit', adapter: 'treejit.js' },
  jax: { title: 'jax-js', adapter: 'peers/jax.js' },
  tfjs: { title: 'TF.js', adapter: 'peers/tfjs.js' },
  ort: { title: 'ORT', adapter: 'peers/ort.js' },
};
