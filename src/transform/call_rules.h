// Derivatives and batching of loops, branches and host calls. Each rule inlines the call's regions
// over placeholders, applies the ordinary transform, and stages the outcome as a new call.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

// `cotangents` has an entry for each result: no value where it is zero. Gives the cotangent of
// each operand that `wanted` lists.
std::vector<Value> pullbackCall(const Value& call, std::span<const Value> cotangents,
                                std::span<const size_t> wanted);

// The call's results for operands that all have one more leading axis.
std::vector<Value> batchCall(const Node& call, std::span<const Value> operands);

}  // namespace treejit
