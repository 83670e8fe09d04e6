#include "compile/node_traits.h"

#include <algorithm>

namespace treejit {
namespace {

// More interleaved streams than this defeat the prefetcher.
constexpr size_t maxPiecesPerLoop = 8;

NodeId findFamily(std::vector<NodeTraits>& traits, NodeId node) {
  while (traits[node].family != node) {
    traits[node].family = traits[traits[node].family].family;
    node = traits[node].family;
  }
  return node;
}

bool isBroadcast(const Node& node, const IndexMap& view) {
  for (size_t axis = 0; axis < node.type.shape.size(); ++axis) {
    const auto moves = [&](const AffineIndex& index) { return index.steps[axis] != 0; };
    if (node.type.shape[axis] != 1 && std::ranges::none_of(view, moves)) return true;
  }
  return false;
}

void noteUsers(const Graph& graph, std::vector<NodeTraits>& traits) {
  for (const NodeId output : graph.outputs) traits[output].isRare = false;
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    for (size_t slot = 0; slot < node.operands.size(); ++slot) {
      if (traits[id].isRare || (node.primitive->opcode == kernel::Opcode::SelectRare && slot == 1))
        continue;
      ++traits[node.operands[slot]].userCount;
      traits[node.operands[slot]].isRare = false;
    }
  }
}

}  // namespace

std::vector<NodeTraits> findTraits(const Graph& graph) {
  std::vector<NodeTraits> traits(graph.size());
  // A shared constant or broadcast says nothing about whether two loops belong together.
  std::vector<uint8_t> isFiller(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const PrimitiveClass kind = node.primitive->kind;
    NodeTraits& own = traits[id];
    own.family = id;
    if (kind == PrimitiveClass::View) own.view = node.primitive->view(graph, node);
    isFiller[id] = static_cast<uint8_t>(
        isGenerator(kind) ||
        (own.view && (isFiller[node.operands[0]] != 0 || isBroadcast(node, *own.view))));

    const bool isPointwise = kind == PrimitiveClass::Elementwise || own.view;
    if (kind == PrimitiveClass::Reduce) own.reduction = id;
    own.costFromInputs = kind == PrimitiveClass::Elementwise ? node.primitive->cost : 0;
    for (const NodeId operand : node.operands) {
      own.costFromInputs = std::min(
          costlyToRepeat,
          own.costFromInputs + (isPointwise ? traits[operand].costFromInputs : costlyToRepeat));
      if (isPointwise && isFiller[id] == 0 && isFiller[operand] == 0) {
        traits[findFamily(traits, operand)].family = findFamily(traits, id);
      }
      if (isPointwise) own.reduction = std::max(own.reduction, traits[operand].reduction);
    }
    // Pieces that interleave, as in a stack along the last axis, are best written together.
    if (kind == PrimitiveClass::Assemble && node.operands.size() <= maxPiecesPerLoop) {
      for (const NodeId operand : node.operands) {
        if (isFiller[operand] != 0 || isFiller[node.operands[0]] != 0) continue;
        traits[findFamily(traits, operand)].family = findFamily(traits, node.operands[0]);
      }
    }
  }
  for (NodeId id = 0; id < graph.size(); ++id) traits[id].family = findFamily(traits, id);
  noteUsers(graph, traits);
  return traits;
}

}  // namespace treejit
