// Runs a loop that reads some operands across their rows. Taken lane by lane, each element would
// cost a cache line, so a block of each such operand is first transposed into scratch.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/executable.h"

namespace treejit::wasm {

struct Transposition {
  // The axis along which the staged accesses are dense.
  int rowAxis = -1;
  std::vector<int> staged;
  kernel::Kernel block;
};

std::optional<Transposition> findTransposition(const kernel::Kernel& kernel);

// `block` runs `transposition.block`. `plain` runs the whole kernel, and serves small sizes.
std::shared_ptr<const Executable> transposingLoop(const kernel::Kernel& kernel,
                                                  const Transposition& transposition,
                                                  std::shared_ptr<const Executable> block,
                                                  std::shared_ptr<const Executable> plain);

}  // namespace treejit::wasm
