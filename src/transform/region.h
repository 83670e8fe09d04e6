// Moves parts of an open graph into graphs of their own, and back.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

struct Regions {
  // Each takes the parameters and then the captures.
  std::vector<std::shared_ptr<const Graph>> graphs;
  // Never complex.
  std::vector<Value> captures;
};

// One region for each list of outputs. With parameters, a region holds what depends on them, so a
// loop's invariants stay outside. With `takesAll`, it holds every node from `begin` on, so a
// branch that is not taken costs nothing. No parameter or output is complex or before `begin`.
Regions extractRegions(Graph& graph, NodeId begin, bool takesAll, std::span<const Value> parameters,
                       std::span<const std::vector<Value>> outputs);

enum class Effects : uint8_t {
  Keep,
  // For a second computation of the same turn: prints are left out, and reading an iterator again
  // is an error.
  Drop,
};

std::vector<Value> inlineRegion(Graph& graph, const Graph& region, std::span<const Value> arguments,
                                Effects effects = Effects::Keep);

// The outputs, built again with each of `from` replaced by its entry of `to`.
std::vector<Value> substitute(std::span<const Value> outputs, std::span<const Value> from,
                              std::span<const Value> to);

}  // namespace treejit
