// Emitted code as text, for people to read. The core does not link it.
#pragma once

#include <string>

#include "backend/wasm/vector.h"
#include "kernel/kernel.h"

namespace treejit::wasm {

// The functions that run the kernel, in the text format of WebAssembly.
std::string listKernel(const kernel::Kernel& kernel, Features features = {.relaxedSimd = true});

}  // namespace treejit::wasm
