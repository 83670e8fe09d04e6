// What fusion, which walks from outputs to inputs, must know about what lies ahead of it.
#pragma once

#include <optional>
#include <vector>

#include "graph/primitive.h"

namespace treejit {

constexpr int costlyToRepeat = 1000;

struct NodeTraits {
  // Nodes of one family share elements, so that one loop over them saves work or loads.
  NodeId family = 0;
  // The cost of computing an element from inputs and constants alone, up to `costlyToRepeat`.
  int costFromInputs = 0;
  // The latest reduction that only elementwise work and views separate it from, or -1.
  NodeId reduction = -1;
  int userCount = 0;
  // Whether only the rare sides of selects need it, so that it is seldom computed at all.
  bool isRare = true;
  // A View's map, if it has one.
  std::optional<IndexMap> view;
};

std::vector<NodeTraits> findTraits(const Graph& graph);

}  // namespace treejit
