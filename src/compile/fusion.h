// The outcome of fusion: which nodes each kernel computes, and at which positions.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "compile/map_table.h"
#include "graph/primitive.h"

namespace treejit {

// A loop axis that no group has. It stands for a gather's index, so that the views under the
// gather work out that index's stride along with the others.
constexpr int gatherAxis = kernel::maxLoopAxes - 1;

// One node as one group needs it.
struct Use {
  NodeId node = 0;
  int group = 0;
  // From the group's loop axes to the node's axes.
  MapId map = 0;
  // The consumer needs an address, so this must come from memory.
  bool addressed = false;
  // Whether the group computes the node from `operands`, or else loads it.
  bool computed = false;
  // The loop axes that its consumers in the group vary along.
  uint32_t consumerAxes = 0;
  std::vector<int> operands;
};

// A value that a group stores in the buffer of `target`.
struct Root {
  int use = 0;
  NodeId target = 0;
  // From the group's loop axes to the target's axes.
  MapId map = 0;
  // The use that gives a scatter's indices along `indexedAxis`, or -1.
  int indices = -1;
  int indexedAxis = -1;
  bool accumulates = false;
};

// One kernel to be.
struct Group {
  kernel::Kind kind = kernel::Kind::Loop;
  // Never a constant 1. Parallel and reduce axes come in any order.
  Shape extents;
  uint32_t reduceAxes = 0;
  std::vector<int> uses;
  std::vector<Root> roots;
  // The routine or call that is the whole group, which then has no uses or roots.
  NodeId whole = -1;
  // In instructions per element.
  int cost = 0;
  // The uses that are not computed, or not yet.
  int loads = 0;

  // Engines take more than linear time to compile a function with many values alive.
  [[nodiscard]] bool isFull() const { return cost > 4000 || loads > 400 || roots.size() >= 256; }
  [[nodiscard]] uint32_t allAxes() const { return (1U << extents.size()) - 1; }
  [[nodiscard]] uint32_t parallelAxes() const { return allAxes() & ~reduceAxes; }
};

struct Fusion {
  MapTable maps;
  std::vector<Use> uses;
  std::vector<Group> groups;
  // The groups in running order.
  std::vector<int> order;
  // For each node, the node whose buffer holds its bytes if they are in memory.
  std::vector<NodeId> holder;
};

Fusion fuse(const Graph& graph);

}  // namespace treejit
