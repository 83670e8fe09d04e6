// Carries a plan from one of the package's WebAssembly modules to another. The words are no stored
// format: both ends come from one build, and nothing is checked.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/plan.h"

namespace treejit {

// All but `stepOfNode` and the guards of While steps, which no GPU runs.
std::vector<uint32_t> encodePlan(const Plan& plan);
Plan decodePlan(std::span<const uint32_t> words);

}  // namespace treejit
