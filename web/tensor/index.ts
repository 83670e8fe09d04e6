// Tensors and their ops. See docs/memory.md and docs/functions.md.
export { scalar, tensor, type TensorOptions } from './create.js';
export { Dim } from './dim.js';
export { getDefaultDtype, setDefaultDtype } from './default-dtype.js';
export type { Complex, TypedArray } from './dtype.js';
export type { TensorData } from './elements.js';
export { keep, memory, tidy, type MemoryUse } from './memory.js';
export * from './ops.generated.js';
export type * from './parameters.js';
export { Tensor, type NestedValues, type Scalar } from './tensor.js';
