// The backward pass computes each turn or branch again, so a scan keeps only its carries.
#include "ops/calls.h"
#include "ops/ops.h"
#include "ops/rules.h"
#include "transform/call_rules.h"
#include "transform/control.h"
#include "transform/derivatives.h"
#include "transform/region.h"

namespace treejit {
namespace {

using ops::Values;

// The cotangents of the arguments that `wanted` lists.
Values pullbackRegion(Graph& graph, const Graph& region, Values arguments,
                      std::span<const Value> cotangents, std::span<const size_t> wanted) {
  // Fresh nodes keep the second computation apart from the first, and inside its own region.
  for (Value& argument : arguments) argument = ops::watch(argument);
  const Values outputs = inlineRegion(graph, region, arguments, Effects::Drop);
  Values changed;
  Values changes;
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!cotangents[index]) continue;
    changed.push_back(outputs[index]);
    changes.push_back(cotangents[index]);
  }
  Values inputs;
  for (const size_t index : wanted) inputs.push_back(arguments[index]);
  return pullback(changed, changes, inputs);
}

Values pullbackBranch(const Value& call, std::span<const Value> cotangents,
                      std::span<const size_t> wanted) {
  const Node& node = call.node();
  Values arguments;
  for (size_t slot = 1; slot < node.operands.size(); ++slot)
    arguments.push_back(call.operand(slot));
  std::vector<size_t> shifted;
  for (const size_t slot : wanted) shifted.push_back(slot - 1);
  const BranchStaging staging(*call.graph);
  const auto side = [&](size_t number) {
    return pullbackRegion(*call.graph, *node.attributes.regions[number], arguments, cotangents,
                          shifted);
  };
  const Values onTrue = side(0);
  return staging.close(call.operand(0), onTrue, side(1));
}

Values pullbackScan(const Value& call, std::span<const Value> cotangents,
                    std::span<const size_t> wanted) {
  const Attributes& attributes = call.node().attributes;
  const auto carryCount = static_cast<size_t>(attributes.integers[0]);
  const size_t firstCapture = carryCount + static_cast<size_t>(attributes.integers[1]);
  const Values results = ops::resultsOf(call);
  const std::span<const Value> histories = std::span(results).last(carryCount);

  LoopStaging staging(*call.graph);
  Values arguments;
  for (size_t slot = 0; slot < call.node().operands.size(); ++slot) {
    const Value operand = slot < carryCount ? histories[slot] : call.operand(slot);
    arguments.push_back(slot < firstCapture ? staging.element(operand) : operand);
  }
  // The new loop carries the cotangent of every float carry, and a total for each wanted capture.
  // It stacks the cotangent of each wanted sequence.
  std::vector<size_t> slots;
  Values changes(results.size());
  for (size_t index = 0; index < results.size(); ++index) {
    const Value& cotangent = cotangents[index];
    if (index < carryCount && isFloat(results[index].dtype())) {
      slots.push_back(index);
      changes[index] = staging.carry(cotangent ? cotangent : ops::fullLike(results[index], 0));
    } else if (cotangent) {
      changes[index] = staging.element(cotangent);
    }
  }
  const size_t firstTotal = slots.size();
  Values totals;
  for (const size_t slot : wanted) {
    if (slot < firstCapture) continue;
    slots.push_back(slot);
    totals.push_back(staging.carry(ops::fullLike(call.operand(slot), 0)));
  }
  const size_t firstStacked = slots.size();
  for (const size_t slot : wanted) {
    if (slot >= carryCount && slot < firstCapture) slots.push_back(slot);
  }

  Values turn = pullbackRegion(*call.graph, *attributes.regions[0], arguments, changes, slots);
  for (size_t index = 0; index < totals.size(); ++index) {
    turn[firstTotal + index] = ops::addAll(Values{totals[index], turn[firstTotal + index]});
  }
  const Values given =
      staging.closeScan(std::span(turn).first(firstStacked), std::span(turn).subspan(firstStacked),
                        attributes.dims[0], attributes.integers[2] == 0);
  Values bySlot(arguments.size());
  for (size_t index = 0; index < slots.size(); ++index) bySlot[slots[index]] = given[index];
  Values terms;
  for (const size_t slot : wanted) terms.push_back(bySlot[slot]);
  return terms;
}

}  // namespace

Values pullbackCall(const Value& call, std::span<const Value> cotangents,
                    std::span<const size_t> wanted) {
  const PrimitiveClass kind = call.node().primitive->kind;
  if (kind == PrimitiveClass::Branch) return pullbackBranch(call, cotangents, wanted);
  if (kind == PrimitiveClass::Scan) return pullbackScan(call, cotangents, wanted);
  fail(ErrorKind::Trace,
       "a derivative cannot go through a loop whose number of turns depends on data. Use scan "
       "with a fixed length, or stopGradient on the loop's result.");
}

}  // namespace treejit
