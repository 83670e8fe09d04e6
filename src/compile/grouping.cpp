#include "compile/grouping.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/error.h"

namespace treejit {
namespace {

constexpr int gatherCost = 8;
// Work done once per row fills one lane only, so little of it may follow a row's reduction.
constexpr int maxEpilogueCost = 32;
// Recent uses are the likely twins of a new one, and missing a twin only costs a load.
constexpr size_t twinsTried = 16;

uint32_t reducedAxesOf(const Node& reduction) {
  uint32_t mask = 0;
  for (const int64_t axis : reduction.attributes.integers) mask |= 1U << axis;
  return mask;
}

// Whether a loop could treat its leading `axes` as rows, and the others as their elements.
bool couldSplitRows(const Group& group, uint32_t axes) {
  return group.kind == kernel::Kind::Loop && group.reduceAxes == 0 && axes != 0 &&
         axes != group.allAxes() && std::has_single_bit(axes + 1);
}

void addReduceAxes(Group& group, std::span<const Dim> extents) {
  const uint32_t before = group.allAxes();
  for (const Dim& extent : extents) {
    if (extent != 1) group.extents.push_back(extent);
  }
  if (group.extents.size() >= gatherAxis) {
    fail(ErrorKind::Limit, "an operation loops over more than ", gatherAxis - 1,
         " axes. Merge some with reshape.");
  }
  group.reduceAxes = group.allAxes() & ~before;
}

// The map of an operand whose `combined` axes follow the group's reduce axes, and whose other
// axes follow `kept`, each in turn.
IndexMap operandMap(const Shape& shape, uint32_t combined, const Group& group,
                    std::span<const AffineIndex> kept) {
  const std::vector<int> reduceAxes = axesIn(group.reduceAxes);
  IndexMap map;
  size_t nextKept = 0;
  size_t nextReduced = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (((combined >> axis) & 1U) == 0) {
      map.push_back(kept[nextKept++]);
    } else {
      map.push_back(shape[axis] == 1 ? AffineIndex{} : alongAxis(reduceAxes[nextReduced++]));
    }
  }
  return map;
}

}  // namespace

bool Row::isTrailing() const {
  return reduced == 0 || std::countr_zero(reduced) + std::popcount(reduced) == rank;
}

Row rowOf(const Graph& graph, NodeId reduction) {
  const Shape& shape = graph[graph[reduction].operands[0]].type.shape;
  const uint32_t combined = reducedAxesOf(graph[reduction]);
  Row row;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (((combined >> axis) & 1U) != 0) {
      row.extents.push_back(shape[axis]);
      row.reduced |= 1U << row.rank;
    }
    ++row.rank;
  }
  return row;
}

std::vector<int> axesIn(uint32_t mask) {
  std::vector<int> axes;
  for (; mask != 0; mask &= mask - 1) axes.push_back(std::countr_zero(mask));
  return axes;
}

Grouping::Grouping(const Graph& graph)
    : graph_(&graph), traits_(findTraits(graph)), usesOf_(graph.size()) {}

int Grouping::costOf(NodeId id) const {
  const Primitive& primitive = *(*graph_)[id].primitive;
  return primitive.kind == PrimitiveClass::Gather ? gatherCost : primitive.cost;
}

bool Grouping::isTrivial(NodeId id) const {
  // A scalar is computed once for a whole loop.
  return traits_[id].costFromInputs <= ((*graph_)[id].type.rank() == 0 ? storeAndLoadCost : 1);
}

int Grouping::request(NodeId id, int group, MapId map, bool addressed) {
  std::vector<int>& known = usesOf_[id];
  for (const int twin : std::span(known).last(std::min(known.size(), twinsTried))) {
    const Use& use = fusion.uses[twin];
    if (use.group == group && use.map == map && use.addressed == addressed) return twin;
  }
  const auto number = static_cast<int>(fusion.uses.size());
  fusion.uses.push_back({.node = id, .group = group, .map = map, .addressed = addressed});
  fusion.groups[group].uses.push_back(number);
  ++fusion.groups[group].loads;
  known.push_back(number);
  return number;
}

// Whether a value that moves along just these axes is computed once for each of their positions.
bool Grouping::visitsOnce(NodeId id, const Group& group, uint32_t axes) const {
  return axes == group.allAxes() || (axes == group.parallelAxes() && axes != 0) ||
         (traits_[id].reduction >= 0 && couldSplitRows(group, axes));
}

bool Grouping::fitsReduction(const Use& use) const {
  const Group& group = fusion.groups[use.group];
  const uint32_t axes = fusion.maps.axes(use.map);
  const Row row = rowOf(*graph_, use.node);
  // Reductions to a scalar are left to share one loop with their siblings.
  if (group.kind != kernel::Kind::Loop || axes == 0) return false;
  if (axes == group.allAxes()) {
    return group.reduceAxes == 0 && (group.cost <= maxEpilogueCost || !row.isTrailing());
  }
  // A second pass over a row pays only where the row lies together in memory.
  if ((use.consumerAxes & ~axes) != 0 && !row.isTrailing()) return false;
  const auto extentOf = [&](int axis) { return group.extents[axis]; };
  return std::ranges::equal(axesIn(group.allAxes() & ~axes), row.extents, {}, extentOf);
}

bool Grouping::fits(int number) const {
  const Use& use = fusion.uses[number];
  const Node& node = (*graph_)[use.node];
  const Group& group = fusion.groups[use.group];
  const uint32_t axes = fusion.maps.axes(use.map);
  if (use.addressed) return false;
  if (isTrivial(use.node)) return true;
  if (group.isFull() || !visitsOnce(use.node, group, axes) ||
      fusion.maps.revisits(use.map, node.type.shape, group.extents)) {
    return false;
  }
  if (node.primitive->kind == PrimitiveClass::Contract) {
    return group.kind == kernel::Kind::Loop && group.reduceAxes == 0 && axes == group.allAxes();
  }
  return node.primitive->kind != PrimitiveClass::Reduce || fitsReduction(use);
}

bool Grouping::isWhole(int number) const {
  const Use& use = fusion.uses[number];
  const Group& group = fusion.groups[use.group];
  return visitsOnce(use.node, group, fusion.maps.axes(use.map)) &&
         fusion.maps.covers(use.map, (*graph_)[use.node].type.shape, group.extents);
}

void Grouping::addOperand(int number, size_t slot, MapId map, bool addressed) {
  const NodeId id = (*graph_)[fusion.uses[number].node].operands[slot];
  const int operand = request(id, fusion.uses[number].group, map, addressed);
  Use& use = fusion.uses[number];
  fusion.uses[operand].consumerAxes |= use.consumerAxes | fusion.maps.axes(use.map);
  use.operands.push_back(operand);
}

void Grouping::addOperand(int number, size_t slot, IndexMap map, bool addressed) {
  const Node& operand = (*graph_)[(*graph_)[fusion.uses[number].node].operands[slot]];
  addOperand(number, slot, fusion.maps.intern(std::move(map), operand.type.shape), addressed);
}

void Grouping::compute(int number) {
  fusion.uses[number].computed = true;
  const Use use = fusion.uses[number];
  const Node& node = (*graph_)[use.node];
  --fusion.groups[use.group].loads;
  if (node.primitive->kind == PrimitiveClass::View) {
    const Shape& source = (*graph_)[node.operands[0]].type.shape;
    return addOperand(number, 0, fusion.maps.through(use.map, *traits_[use.node].view, source),
                      use.addressed);
  }

  Group& group = fusion.groups[use.group];
  group.cost += costOf(use.node);
  const uint32_t axes = fusion.maps.axes(use.map);
  if (traits_[use.node].reduction >= 0 && couldSplitRows(group, axes)) {
    group.reduceAxes = group.allAxes() & ~axes;
  }
  switch (node.primitive->kind) {
    case PrimitiveClass::Reduce: return computeReduction(number);
    case PrimitiveClass::Contract: return computeContraction(number);
    case PrimitiveClass::Gather: return computeGather(number);
    default:
      for (size_t slot = 0; slot < node.operands.size(); ++slot) addOperand(number, slot, use.map);
  }
}

void Grouping::computeReduction(int number) {
  const Use& use = fusion.uses[number];
  const Node& node = (*graph_)[use.node];
  Group& group = fusion.groups[use.group];
  if (group.reduceAxes == 0) addReduceAxes(group, rowOf(*graph_, use.node).extents);
  const Shape& shape = (*graph_)[node.operands[0]].type.shape;
  addOperand(number, 0, operandMap(shape, reducedAxesOf(node), group, fusion.maps[use.map]), false);
}

void Grouping::computeContraction(int number) {
  const Node& node = (*graph_)[fusion.uses[number].node];
  const Shape& left = (*graph_)[node.operands[0]].type.shape;
  const Shape& right = (*graph_)[node.operands[1]].type.shape;
  const auto batchCount = static_cast<ptrdiff_t>(node.attributes.integers[0]);
  const auto innerCount = static_cast<ptrdiff_t>(node.attributes.integers[1]);
  const ptrdiff_t leftKept = std::ssize(left) - innerCount;
  const uint32_t inner = (1U << innerCount) - 1;
  Group& group = fusion.groups[fusion.uses[number].group];
  group.kind = kernel::Kind::Matmul;
  addReduceAxes(group, std::span(left).subspan(leftKept));

  IndexMap kept = fusion.maps[fusion.uses[number].map];
  addOperand(number, 0, operandMap(left, inner << leftKept, group, kept), true);
  kept.erase(kept.begin() + batchCount, kept.begin() + leftKept);
  addOperand(number, 1, operandMap(right, inner << batchCount, group, kept), true);
}

void Grouping::computeGather(int number) {
  const MapId map = fusion.uses[number].map;
  IndexMap source;
  for (const int64_t axis : (*graph_)[fusion.uses[number].node].attributes.integers) {
    source.push_back(axis < 0 ? alongAxis(gatherAxis) : fusion.maps[map][axis]);
  }
  addOperand(number, 0, std::move(source), true);
  addOperand(number, 1, map);
}

}  // namespace treejit
