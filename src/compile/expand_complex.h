// Rewrites complex arithmetic as real arithmetic.
#pragma once

#include "graph/graph.h"

namespace treejit {

bool usesComplex(const Graph& graph);

// An equivalent graph with the same inputs. Among its live nodes, only inputs and outputs are
// complex, each joined to real [..., 2] pairs by a view with no map.
Graph expandComplex(const Graph& graph);

}  // namespace treejit
