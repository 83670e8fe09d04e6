// Two arithmetic steps as one operation. A step is bound by its stores, and a chain makes half as
// many. Each step still rounds, so results are the same.
#pragma once

#include <array>
#include <vector>

#include "backend/cpu/block.h"
#include "kernel/schedule.h"

namespace treejit::cpu {

struct Chain {
  // If not null, it gives the value from these operands.
  Operation operation = nullptr;
  std::array<kernel::ValueId, 3> operands{};
  // The chain of its only user computes the value.
  bool isAbsorbed = false;
};

// One for each value of the body, or none: the wasm core saves the bytes.
#ifdef __wasm__
inline std::vector<Chain> findChains(const kernel::Kernel& /*kernel*/,
                                     const kernel::Schedule& /*schedule*/) {
  return {};
}
#else
std::vector<Chain> findChains(const kernel::Kernel& kernel, const kernel::Schedule& schedule);
#endif

}  // namespace treejit::cpu
