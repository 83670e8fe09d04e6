// The sequential kernels of kernel::Routine, on 32-bit and 64-bit numbers.
#pragma once

#include <cstddef>
#include <memory>

#include "backend/executable.h"

namespace treejit::cpu {

std::shared_ptr<const Executable> makeRoutine(const kernel::Kernel& kernel);

// One problem of a call. No size is 0.
struct Problem {
  DType type = DType::Float32;
  size_t size = 0;
  // The columns of a right-hand side, or of a running sum.
  size_t sides = 1;
  const std::byte* input = nullptr;
  const std::byte* rightSide = nullptr;
  std::byte* result = nullptr;
  std::byte* scratch = nullptr;
};

int64_t sortScratchBytes(DType type, int64_t size, bool givesIndices);
void sort(const Problem& problem, bool givesIndices);

void runningTotal(const Problem& problem, bool multiplies);

// Both work in float64, on a copy of their operands in the scratch.
void cholesky(const Problem& problem);
void solve(const Problem& problem);

}  // namespace treejit::cpu
