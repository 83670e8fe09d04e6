#include "compile/expand_complex.h"

#include "graph/primitive.h"
#include "ops/complex.h"
#include "ops/markers.h"

namespace treejit {

bool usesComplex(const Graph& graph) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (isComplex(graph[id].type.dtype)) return true;
  }
  return false;
}

Graph expandComplex(const Graph& graph) {
  Graph result(graph.sharedSymbols());
  result.defaultFloat = graph.defaultFloat;
  const std::vector<uint8_t> live = liveNodes(graph);
  std::vector<Value> copies(graph.size());
  for (const NodeId input : graph.inputs()) copies[input] = result.addInput(graph[input].type);

  std::vector<Value> operands;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (live[id] == 0 || node.primitive == &inputPrimitive) continue;
    bool takesComplex = false;
    operands.clear();
    for (const NodeId operand : node.operands) {
      operands.push_back(ops::inParts(copies[operand]));
      takesComplex = takesComplex || isComplex(operands.back().dtype());
    }
    copies[id] =
        takesComplex ? ops::expandNode(node, operands) : ops::rebuild(result, node, operands);
  }
  for (const NodeId output : graph.outputs) {
    const Value& copy = copies[output];
    const PrimitiveClass kind = copy.node().primitive->kind;
    result.outputs.push_back(kind == PrimitiveClass::Elementwise ? ops::interleaved(copy).id
                                                                 : copy.id);
  }
  return result;
}

}  // namespace treejit
