// Evaluates a graph one whole node at a time, in double precision, with none of the compiler.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit::testing {

using Elements = std::vector<double>;

// It knows the elementwise primitives that the compiler's tests use, and no routines or calls.
std::vector<Elements> evaluateGraph(const Graph& graph, std::span<const Elements> inputs,
                                    std::span<const int64_t> symbols);

}  // namespace treejit::testing
