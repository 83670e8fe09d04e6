// How one run of a kernel is cut along axis 0, and among threads. No cut changes a result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/executable.h"

namespace treejit {

struct Division {
  int32_t extent = 0;
  // The positions in some tens of microseconds of work, or all if a cut has a price.
  int32_t grain = 0;
  // The positions in the shortest chunk that runs at full speed.
  int32_t chunkLength = 0;
  // Chunks start at multiples of this.
  int32_t multiple = 1;
  // How many threads have enough to do.
  int32_t mostThreads = 1;
  // In grains.
  float work = 0;
  size_t scratchBytes = 0;
};

Division divideKernel(const kernel::Kernel& kernel, const Executable& executable,
                      std::span<const kernel::Word> parameters);

// Covers all of axis 0. With `inGrains`, no call of the executable covers more than a grain.
void runDivided(const Executable& executable, const kernel::Word* arguments,
                const Division& division, std::byte* scratch, bool inGrains);

}  // namespace treejit
