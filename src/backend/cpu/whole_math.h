// Elementary functions as single operations, which keep their steps in the processor's registers.
#pragma once

#include "backend/cpu/block.h"
#include "math/function.h"

namespace treejit::cpu {

// Null for a function that the interpreter is to run step by step: in the wasm core, all of them.
#ifdef __wasm__
inline Operation findWholeMath(math::Function /*function*/, DType /*type*/) { return nullptr; }
#else
Operation findWholeMath(math::Function function, DType type);
#endif

}  // namespace treejit::cpu
