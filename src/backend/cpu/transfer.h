// Moves lanes between blocks and buffers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/cpu/block.h"

namespace treejit::cpu {

// Lane i is the element `i * stride + offsets[i]` past the address.
struct Lanes {
  int64_t address = 0;
  ptrdiff_t stride = 0;
  // May be null.
  const int32_t* offsets = nullptr;
  int count = 0;
};

// Widens narrow integers, and touches no element but the lanes' own.
void loadLanes(std::byte* block, DType element, const Lanes& lanes);
// Lane by lane, in order.
void storeLanes(const Block& block, DType element, const Lanes& lanes, bool accumulates);

}  // namespace treejit::cpu
