#include "compile/compile.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/hash_index.h"
#include "compile/draft.h"
#include "compile/expand_complex.h"
#include "compile/lower_call.h"
#include "compile/simplify.h"

namespace treejit {
namespace {

// The plan's buffer for each node that is in memory: inputs, then outputs, then temporaries.
std::vector<int> assignBuffers(const Graph& graph, const Fusion& fusion, Plan& plan) {
  std::vector<int> bufferOf(graph.size(), -1);
  const auto assign = [&](NodeId id) {
    int& buffer = bufferOf[fusion.holder[id]];
    if (buffer < 0) {
      buffer = static_cast<int>(plan.buffers.size());
      const TensorType& type = graph[fusion.holder[id]].type;
      plan.buffers.push_back({type.dtype, elementCount(type.shape)});
    }
    return buffer;
  };
  for (const NodeId input : graph.inputs()) assign(input);
  plan.inputCount = static_cast<int>(plan.buffers.size());
  for (const NodeId output : graph.outputs) plan.results.push_back(assign(output));
  plan.outputCount = static_cast<int>(plan.buffers.size()) - plan.inputCount;
  for (const int number : fusion.order) {
    const Group& group = fusion.groups[number];
    for (const Root& root : group.roots) assign(root.target);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const PrimitiveClass kind = graph[id].primitive->kind;
    if (kind == PrimitiveClass::Routine || kind == PrimitiveClass::Result) assign(id);
    bufferOf[id] = bufferOf[fusion.holder[id]];
  }
  return bufferOf;
}

std::vector<Draft> shapeLoops(Draft draft, Plan& plan) {
  if (draft.kernel.kind != kernel::Kind::Routine) {
    simplifyBody(draft.kernel);
    mergeAxes(draft.kernel);
    arrangeMatmul(draft.kernel);
    arrangeScatter(draft.kernel);
    unrollShortAxes(draft.kernel);
    chooseVectorAxis(draft.kernel);
  }
  return splitReduction(std::move(draft), plan.buffers);
}

int internKernel(kernel::Kernel kernel, Plan& plan, HashIndex& known) {
  const auto fresh = static_cast<int>(plan.kernels.size());
  const int number =
      known.intern(kernel.hash(), fresh, [&](int at) { return plan.kernels[at] == kernel; });
  if (number == fresh) {
    kernel::verify(kernel);
    plan.kernels.push_back(std::move(kernel));
  }
  return number;
}

void addStep(Step step, Plan& plan) {
  const auto number = static_cast<int>(plan.steps.size());
  for (const int index : step.buffers) {
    PlanBuffer& buffer = plan.buffers[index];
    if (buffer.firstStep < 0) buffer.firstStep = number;
    buffer.lastStep = number;
  }
  plan.steps.push_back(std::move(step));
}

void addKernelStep(Draft draft, Plan& plan, HashIndex& known) {
  parameterize(draft);
  const int kernel = internKernel(std::move(draft.kernel), plan, known);
  addStep({kernel, std::move(draft.buffers), std::move(draft.parameters)}, plan);
}

void addCallStep(Step call, Plan& plan, HashIndex& known) {
  std::optional<Draft> recurrence = scalarizeLoop(call, plan.buffers);
  if (!recurrence) return addStep(std::move(call), plan);
  simplifyBody(recurrence->kernel);
  addKernelStep(std::move(*recurrence), plan, known);
}

}  // namespace

Graph optimize(const Graph& graph) {
  return usesComplex(graph) ? simplify(expandComplex(graph)) : simplify(graph);
}

Plan lower(const Graph& graph) {
  const Fusion fusion = fuse(graph);
  Plan plan;
  const std::vector<int> bufferOf = assignBuffers(graph, fusion, plan);
  plan.stepOfNode.assign(graph.size(), -1);
  const CallLowering calls(graph, bufferOf);
  HashIndex known;
  for (const int number : fusion.order) {
    const Group& group = fusion.groups[number];
    const auto step = static_cast<int>(plan.steps.size());
    if (group.whole >= 0) plan.stepOfNode[group.whole] = step;
    for (const Root& root : group.roots) plan.stepOfNode[root.target] = step;
    for (const int use : group.uses) {
      int& first = plan.stepOfNode[fusion.uses[use].node];
      if (fusion.uses[use].computed && first < 0) first = step;
    }
    if (group.whole >= 0 && isCall(graph[group.whole].primitive->kind)) {
      addCallStep(calls.lower(group.whole, plan.buffers), plan, known);
      continue;
    }
    for (Draft& draft : shapeLoops(lowerGroup(graph, fusion, group, bufferOf), plan)) {
      addKernelStep(std::move(draft), plan, known);
    }
  }
  return plan;
}

}  // namespace treejit
