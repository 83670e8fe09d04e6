// The loop kernels that a Matmul kernel gives rise to.
#pragma once

#include <optional>

#include "kernel/kernel.h"

namespace treejit::wasm {

const kernel::Instruction& contractionOf(const kernel::Kernel& matmul);

// The whole product as a Loop, if it is too thin or too small to gain from tiles.
std::optional<kernel::Kernel> matmulAsLoop(const kernel::Kernel& matmul);

// The epilogue, as a Loop over the rows and columns of one block of sums. Its buffers start at the
// block: one for each access of the product, then the sums. Its parameters are the product's, then
// the block's position along each parallel axis, then those of `BlockParameter`.
kernel::Kernel epilogueOf(const kernel::Kernel& matmul);

enum class BlockParameter : uint8_t { Rows, Columns, RowStride, Count };

// The most columns that a block has.
constexpr int blockColumns = 256;

}  // namespace treejit::wasm
