// The loop kernels that a Matmul kernel gives rise to.
#pragma once

#include <optional>

#include "kernel/kernel.h"

namespace treejit::wasm {

// The whole product as a Loop, if it is too thin or too small to gain from tiles.
std::optional<kernel::Kernel> matmulAsLoop(const kernel::Kernel& matmul);

// The epilogue, as the `blockKernel` that finds the sums where its first factor's access is staged.
kernel::Kernel epilogueOf(const kernel::Kernel& matmul);

}  // namespace treejit::wasm
