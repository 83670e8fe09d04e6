// Places a plan's temporaries in one arena, reusing the space of those that are dead.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/plan.h"

namespace treejit {

struct MemoryLayout {
  // By buffer. Only temporaries have an offset.
  std::vector<int64_t> bytes;
  std::vector<int64_t> offsets;
  int64_t arenaBytes = 0;
};

// Refuses a buffer over `maxTensorBytes`.
MemoryLayout planMemory(const Plan& plan, std::span<const int64_t> symbols);

}  // namespace treejit
