// Runs a plan of float64 tensors on the interpreter.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernel/plan.h"
#include "support/graph_oracle.h"

namespace treejit::testing {

std::vector<Elements> runPlan(const Plan& plan, std::vector<Elements> tensors,
                              std::span<const int64_t> symbols);
bool isClose(const Elements& actual, const Elements& expected);

}  // namespace treejit::testing
