#include "transform/batching.h"

#include "ops/ops.h"
#include "ops/rules.h"
#include "transform/call_rules.h"
#include "transform/dependence.h"

namespace treejit {

Value elementOf(const Value& batch, int64_t axis) {
  const ops::Axes kept = ops::otherAxes({ops::checkedAxis(axis, batch.rank())}, batch.rank());
  return ops::placeholder(*batch.graph, {batch.dtype(), ops::sizesAlong(batch, kept)});
}

std::vector<Value> overBatch(std::span<const Value> outputs, std::span<const int64_t> outputAxes,
                             std::span<const Value> elements, std::span<const Value> batches,
                             std::span<const int64_t> inputAxes) {
  Graph& graph = *elements[0].graph;
  Symbols& symbols = graph.symbols();
  symbols.setCause("vmap");
  const Dependence dependence(outputs, elements, false);
  // Each varying node for the whole batch, which is its axis 0.
  std::vector<Value> batched(dependence.count());
  const Value first = ops::moveAxis(batches[0], inputAxes[0], 0);
  for (size_t index = 0; index < elements.size(); ++index) {
    const Value batch = ops::moveAxis(batches[index], inputAxes[index], 0);
    if (!symbols.equal(batch.shape()[0], first.shape()[0])) {
      fail(ErrorKind::Shape, "vmap maps axis ", inputAxes[0], " of ",
           ops::describeShape(batches[0]), " and axis ", inputAxes[index], " of ",
           ops::describeShape(batches[index]), ". Give the mapped axes one length.");
    }
    batched[dependence.place(elements[index].id)] = batch;
  }

  const auto forBatch = [&](const Value& x) {
    return dependence.has(x.id) ? batched[dependence.place(x.id)]
                                : ops::broadcastTo(x, ops::batchedShape(first, x.shape()));
  };
  std::vector<Value> operands;
  std::vector<std::vector<Value>> resultsOfCalls(dependence.count());
  for (NodeId id = dependence.begin(); id < dependence.end(); ++id) {
    if (!dependence.has(id) || dependence.isSource(id)) continue;
    const Node& node = graph[id];
    if (node.primitive->kind == PrimitiveClass::Result) {
      batched[dependence.place(id)] =
          resultsOfCalls[dependence.place(node.operands[0])][node.attributes.integers[0]];
      continue;
    }
    operands.clear();
    for (const NodeId operand : node.operands) operands.push_back(forBatch({&graph, operand}));
    if (isCall(node.primitive->kind)) {
      resultsOfCalls[dependence.place(id)] = batchCall(node, operands);
      continue;
    }
    const auto rule = node.primitive->batch;
    batched[dependence.place(id)] = (rule != nullptr ? rule : ops::batchUnchanged)(node, operands);
  }

  std::vector<Value> results;
  for (const Value& output : outputs) {
    results.push_back(ops::moveAxis(forBatch(output), 0, outputAxes[results.size()]));
  }
  return results;
}

}  // namespace treejit
