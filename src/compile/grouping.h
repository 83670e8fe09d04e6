// The mechanics of fusion: what it takes for a group to compute a node, and whether it can.
// fuse.cpp decides when to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "compile/fusion.h"
#include "compile/node_traits.h"

namespace treejit {

// Costs are in instructions per element.
constexpr int storeAndLoadCost = 12;

// The axes of a reduction's operand, less those of size 1.
struct Row {
  int rank = 0;
  // The mask and the sizes of those that it combines.
  uint32_t reduced = 0;
  Shape extents;

  [[nodiscard]] bool isTrailing() const;
};

Row rowOf(const Graph& graph, NodeId reduction);
std::vector<int> axesIn(uint32_t mask);

class Grouping {
 public:
  explicit Grouping(const Graph& graph);

  // The use by which a group wants a node at these positions. It loads until told to compute.
  int request(NodeId id, int group, MapId map, bool addressed = false);
  // Whether a use's group could compute the node without doing so many times for one element.
  [[nodiscard]] bool fits(int use) const;
  // Whether it visits each element once, so that its group could also store the node.
  [[nodiscard]] bool isWhole(int use) const;
  // Makes a use's group compute the node, and requests its operands there.
  void compute(int use);

  // Whether the node is so cheap that any number of groups may compute it.
  [[nodiscard]] bool isTrivial(NodeId id) const;
  [[nodiscard]] int costOf(NodeId id) const;
  [[nodiscard]] const NodeTraits& traitsOf(NodeId id) const { return traits_[id]; }
  [[nodiscard]] const std::vector<int>& usesOf(NodeId id) const { return usesOf_[id]; }

  Fusion fusion;

 private:
  [[nodiscard]] bool visitsOnce(NodeId id, const Group& group, uint32_t axes) const;
  [[nodiscard]] bool fitsReduction(const Use& use) const;
  void addOperand(int use, size_t slot, MapId map, bool addressed = false);
  void addOperand(int use, size_t slot, IndexMap map, bool addressed);
  void computeReduction(int use);
  void computeContraction(int use);
  void computeGather(int use);

  const Graph* graph_;
  std::vector<NodeTraits> traits_;
  std::vector<std::vector<int>> usesOf_;
};

}  // namespace treejit
