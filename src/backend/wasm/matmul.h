// Runs a Matmul kernel block by block: packs the right operand, calls the tile functions, and runs
// the epilogue while the block's sums are still in cache.
#pragma once

#include <memory>
#include <span>

#include "backend/executable.h"
#include "backend/wasm/engine.h"

namespace treejit::wasm {

// `epilogue` runs `epilogueOf(matmul)`. `tiles` are those of the product's type, and outlive it.
std::shared_ptr<const Executable> tiledMatmul(const kernel::Kernel& matmul,
                                              std::shared_ptr<const Executable> epilogue,
                                              std::span<const Entry> tiles);

}  // namespace treejit::wasm
