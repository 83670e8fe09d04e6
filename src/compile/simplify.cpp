#include "compile/simplify.h"

#include <algorithm>
#include <utility>

#include "graph/primitive.h"
#include "ops/markers.h"

namespace treejit {
namespace {

bool spreadsScalar(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  if (node.primitive->kind != PrimitiveClass::View) return false;
  const TensorType& source = graph[node.operands[0]].type;
  return source.rank() == 0 && source.dtype == node.type.dtype;
}

NodeId rebuild(Graph& graph, const Node& node, std::vector<NodeId> operands) {
  if (ops::isMarker(node)) return operands[0];
  if (operands.empty()) return ops::rebuild(graph, node, {}).id;
  const auto isSpread = [&](NodeId operand) { return spreadsScalar(graph, operand); };
  if (node.primitive->kind != PrimitiveClass::Elementwise ||
      !std::ranges::all_of(operands, isSpread)) {
    return graph.add(*node.primitive, std::move(operands), node.attributes).id;
  }
  const Node& spread = graph[operands[0]];
  for (NodeId& operand : operands) operand = graph[operand].operands[0];
  const NodeId scalar = graph.add(*node.primitive, std::move(operands), node.attributes).id;
  return graph.add(*spread.primitive, {scalar}, spread.attributes).id;
}

}  // namespace

Graph simplify(const Graph& graph) {
  Graph result(graph.sharedSymbols());
  result.defaultFloat = graph.defaultFloat;
  const std::vector<uint8_t> live = liveNodes(graph);
  std::vector<NodeId> copies(graph.size(), -1);
  for (const NodeId input : graph.inputs()) copies[input] = result.addInput(graph[input].type).id;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (live[id] == 0 || copies[id] >= 0) continue;
    std::vector<NodeId> operands = graph[id].operands;
    for (NodeId& operand : operands) operand = copies[operand];
    copies[id] = rebuild(result, graph[id], std::move(operands));
  }
  for (const NodeId output : graph.outputs) result.outputs.push_back(copies[output]);
  return result;
}

}  // namespace treejit
