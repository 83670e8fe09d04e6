// The main entry, `treejit`.
export * from './errors.js';
export * as nest from './nest/index.js';
export * from './tensor/index.js';
export { assertCompatible, specOf, type SpecsOf } from './spec/check.js';
export { spec, Spec, type SpecSize } from './spec/spec.js';
export type { Stats } from './function/cache.js';
export type { ConcreteFunction } from './function/concrete.js';
export { jit, type JitOptions, type Jitted } from './function/jit.js';
export { opaque } from './function/opaque.js';
export { variable, Variable } from './function/variable.js';
export { webgpu, type Gpu, type GpuMemoryUse, type GpuProvider } from './gpu/index.js';
export { grad, hessian, jacobian, valueAndGrad, type GradOptions } from './transform/grad.js';
export { jvp, stopGradient, vjp } from './transform/products.js';
export { vmap, type AxisTree, type VmapOptions } from './transform/vmap.js';
