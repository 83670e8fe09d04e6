// Runs emitted code in a Node process, since the native tests have no WebAssembly engine.
#pragma once

#include <vector>

#include "backend/wasm/vector.h"
#include "support/kernel_oracle.h"

namespace treejit::test {

// The buffers after a Loop, Scatter or Recurrence kernel has run on them in ranges of axis 0 of
// this length. Fails if the code traps or writes outside its buffers and scratch. One buffer, a
// different one each time, ends where the memory ends, so that reading past it traps.
Buffers runOnNode(const kernel::Kernel& kernel, const std::vector<kernel::Word>& parameters,
                  Buffers buffers, int range, wasm::Features features);

}  // namespace treejit::test
