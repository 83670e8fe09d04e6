// The WebAssembly back end, joined to the JavaScript engine that runs the core.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/executable.h"

namespace treejit {

// A `Backend`. Equal kernels share one executable, across calls too. Where the engine refuses to
// compile bytes, the executables interpret their kernels.
std::vector<std::shared_ptr<const Executable>> compileToWasm(
    std::span<const kernel::Kernel> kernels);

bool hasRelaxedSimd();

}  // namespace treejit
