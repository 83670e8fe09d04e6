#include "transform/dependence.h"

#include <algorithm>

#include "graph/primitive.h"

namespace treejit {
namespace {

bool isDifferentiable(const Node& node) {
  const PrimitiveClass kind = node.primitive->kind;
  if (isCall(kind)) return kind != PrimitiveClass::Host;
  return isInexact(node.type.dtype) &&
         (node.primitive->pullback != nullptr || kind == PrimitiveClass::Result);
}

}  // namespace

Dependence::Dependence(std::span<const Value> outputs, std::span<const Value> sources,
                       bool differentiably)
    : begin_(sources[0].id) {
  const Graph& graph = *sources[0].graph;
  for (const Value& each : sources) begin_ = std::min(begin_, each.id);
  marks_.resize(place(graph.size()));
  for (const Value& each : sources) marks_[place(each.id)] = source | varies;
  for (NodeId id = begin_; id < end(); ++id) {
    const Node& node = graph[id];
    if (differentiably && !isDifferentiable(node)) continue;
    for (const NodeId operand : node.operands) {
      if (is(operand, varies)) marks_[place(id)] |= varies;
    }
  }

  const auto need = [&](NodeId id) {
    if (id >= begin_) marks_[place(id)] |= needed;
  };
  for (const Value& output : outputs) need(output.id);
  for (NodeId id = end(); id-- > begin_;) {
    if (!has(id)) continue;
    for (const NodeId operand : graph[id].operands) need(operand);
  }
}

}  // namespace treejit
