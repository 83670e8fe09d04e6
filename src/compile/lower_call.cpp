#include "compile/lower_call.h"

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "compile/compile.h"
#include "compile/simplify.h"
#include "graph/primitive.h"

namespace treejit {
namespace {

size_t hashOfResult(NodeId call, int64_t index) { return Hasher().add(call).add(index).value(); }

}  // namespace

CallLowering::CallLowering(const Graph& graph, std::span<const int> bufferOf)
    : graph_(&graph), bufferOf_(bufferOf) {
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].primitive->kind == PrimitiveClass::Result) {
      resultsByCall_.add(hashOfResult(graph[id].operands[0], graph[id].attributes.integers[0]), id);
    }
  }
}

Step CallLowering::lower(NodeId call, std::vector<PlanBuffer>& buffers) const {
  const Graph& graph = *graph_;
  const Node& node = graph[call];
  const Attributes& attributes = node.attributes;
  Step step;
  step.operandCount = static_cast<int>(node.operands.size());
  for (const NodeId operand : node.operands) step.buffers.push_back(bufferOf_[operand]);
  std::vector<int> results(attributes.results.size(), -1);
  for (int index = 0; index < std::ssize(results); ++index) {
    const NodeId result = resultsByCall_.find(hashOfResult(call, index), [&](NodeId id) {
      return graph[id].operands[0] == call && graph[id].attributes.integers[0] == index;
    });
    if (result != HashIndex::none) results[index] = bufferOf_[result];
  }
  // Carries and a host's results need a buffer even if nothing reads them. The rest are dropped.
  const PrimitiveClass kind = node.primitive->kind;
  size_t required = kind == PrimitiveClass::Branch ? 0 : results.size();
  if (kind == PrimitiveClass::Scan) required = static_cast<size_t>(attributes.integers[0]);
  for (size_t index = 0; index < results.size(); ++index) {
    if (results[index] < 0 && index < required) {
      results[index] = static_cast<int>(buffers.size());
      const TensorType& type = attributes.results[index];
      buffers.push_back({type.dtype, elementCount(type.shape)});
    }
    if (results[index] >= 0) step.buffers.push_back(results[index]);
  }
  for (const auto& region : attributes.regions) {
    Graph pruned = simplify(*region);
    const std::vector<NodeId> outputs = std::exchange(pruned.outputs, {});
    for (size_t index = 0; index < outputs.size(); ++index) {
      if (results[index] >= 0) pruned.outputs.push_back(outputs[index]);
    }
    step.regions.push_back(std::make_shared<const Plan>(treejit::lower(optimize(pruned))));
  }

  const auto addShape = [&](const TensorType& type) {
    step.parameters.emplace_back(type.rank());
    step.parameters.insert(step.parameters.end(), type.shape.begin(), type.shape.end());
  };
  switch (kind) {
    case PrimitiveClass::Scan:
      step.kind = StepKind::Scan;
      step.parameters = attributes.dims;
      step.carryCount = static_cast<int>(attributes.integers[0]);
      step.sequenceCount = static_cast<int>(attributes.integers[1]);
      step.backwards = attributes.integers[2] != 0;
      break;
    case PrimitiveClass::While:
      step.kind = StepKind::While;
      step.carryCount = static_cast<int>(results.size());
      for (const int64_t local : attributes.integers) {
        step.parameters.push_back(Dim::symbol(static_cast<int>(local)));
      }
      for (const Guard& guard : graph.symbols().guards()) {
        const auto isAbout = [&](int64_t local) {
          return (guard.left - guard.right).mentions(static_cast<int>(local));
        };
        if (std::ranges::any_of(attributes.integers, isAbout)) step.guards.push_back(guard);
      }
      break;
    case PrimitiveClass::Branch: step.kind = StepKind::Branch; break;
    default:
      step.kind = StepKind::Host;
      step.callback = static_cast<int>(attributes.integers[0]);
      for (const NodeId operand : node.operands) addShape(graph[operand].type);
      for (const TensorType& type : attributes.results) addShape(type);
  }
  return step;
}

}  // namespace treejit
