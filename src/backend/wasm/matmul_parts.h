// The loop kernels that a Matmul kernel gives rise to.
#pragma once

#include <optional>

#include "kernel/kernel.h"

namespace treejit::wasm {

const kernel::Instruction& contractionOf(const kernel::Kernel& matmul);

// The access of the left factor (0) or the right one (1).
int factorOf(const kernel::Kernel& matmul, int side);

// The whole product as a Loop, if it is too thin or too small to gain from tiles.
std::optional<kernel::Kernel> matmulAsLoop(const kernel::Kernel& matmul);

// The epilogue, as the `blockKernel` that finds the sums where its first factor's access is staged.
kernel::Kernel epilogueOf(const kernel::Kernel& matmul);

}  // namespace treejit::wasm
