// What a block program does with the sizes of one call: where its lanes lie, and its scratch.
// None of it depends on the range, so neither do results.
#pragma once

#include <cstddef>

#include "backend/cpu/block_program.h"

namespace treejit::cpu {

constexpr int64_t scratchAlignment = 64;

struct Layout {
  int laneAxis = 0;
  int blockLanes = 0;
  size_t groupBytes = 0;
  size_t blockBytes = 0;
  size_t keptRowBytes = 0;
  // Offsets into the scratch, which starts with a Block for each register.
  size_t strides = 0;  // For each access: its address, then its strides in elements.
  size_t groups = 0;   // For each register: room for a uniform block.
  size_t blocks = 0;
  size_t keptRows = 0;
  size_t total = 0;
};

Layout layoutOf(const BlockProgram& program, const kernel::Word* parameters);

// Rounds up to the alignment, and refuses what no memory could hold.
size_t scratchSize(int64_t bytes);

}  // namespace treejit::cpu
