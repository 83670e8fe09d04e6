// Emits the loop nest of a Loop, Scatter or Recurrence kernel.
#pragma once

#include <cstddef>

#include "backend/wasm/assembler.h"
#include "backend/wasm/vector.h"
#include "kernel/kernel.h"

namespace treejit::wasm {

struct LoopFunction {
  // Has the parameters of `Executable::run`.
  Function function;
  // The scratch that it needs for each position of the reduce axes.
  size_t scratchPerPosition = 0;
};

LoopFunction emitLoops(const kernel::Kernel& kernel, Features features);

}  // namespace treejit::wasm
