// Exact rewrites of a graph.
#pragma once

#include "graph/graph.h"

namespace treejit {

// Drops dead nodes, spells every size with the equalities that the trace went on to guard, and
// moves elementwise work on broadcast scalars in front of the broadcast.
Graph simplify(const Graph& graph);

}  // namespace treejit
