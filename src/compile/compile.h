// From a traced graph to a plan. compile.cpp lists the passes in order.
#pragma once

#include "graph/graph.h"
#include "kernel/plan.h"

namespace treejit {

// An equivalent graph with the same inputs, of only what lowering needs. It records no guard.
Graph optimize(const Graph& graph);

// The plan of an optimized graph.
Plan lower(const Graph& graph);

}  // namespace treejit
