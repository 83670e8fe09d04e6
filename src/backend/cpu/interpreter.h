// Runs kernels without generating code, a block of positions at a time, on Highway vectors.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "backend/executable.h"

namespace treejit::cpu {

// A `Backend`. It takes every kind of kernel, and also runs routines for the wasm back end.
std::vector<std::shared_ptr<const Executable>> interpret(std::span<const kernel::Kernel> kernels);

}  // namespace treejit::cpu
