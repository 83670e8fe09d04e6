// A graph as bytes, which are equal for graphs that were built alike. They hold its inputs and
// whatever its outputs depend on, with primitives by name. A file that holds them adds a version.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "graph/graph.h"

namespace treejit {

std::string encodeGraph(const Graph& graph);

// `symbols` has those that the graph uses. Shape rules check every node, and may add guards.
// Throws a Format error for broken bytes.
Graph decodeGraph(std::string_view bytes, const std::shared_ptr<Symbols>& symbols);

}  // namespace treejit
