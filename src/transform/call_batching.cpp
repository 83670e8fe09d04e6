#include "ops/calls.h"
#include "ops/ops.h"
#include "ops/rules.h"
#include "transform/batching.h"
#include "transform/call_rules.h"
#include "transform/control.h"
#include "transform/region.h"

namespace treejit {
namespace {

using ops::Values;

// The region over arguments that have the leading axis of `batch`, as do its results.
Values mapRegion(const Graph& region, std::span<const Value> arguments, const Value& batch) {
  // An element that nothing reads gives the batch its length, even if no argument varies.
  Values batches{ops::iota(*batch.graph, batch.shape()[0])};
  Values elements{elementOf(batches[0], 0)};
  Values inner;
  for (const Value& argument : arguments) {
    const Value shared = ops::unstretched(argument);
    inner.push_back(shared ? shared : elementOf(argument, 0));
    if (shared) continue;
    batches.push_back(argument);
    elements.push_back(inner.back());
  }
  const Values outputs = inlineRegion(*batch.graph, region, inner);
  return overBatch(outputs, ops::Axes(outputs.size()), elements, batches,
                   ops::Axes(batches.size()));
}

Value repeated(const Value& x, const Value& batch) {
  return ops::broadcastTo(x, ops::batchedShape(batch, x.shape()));
}

Values pick(const Value& tests, Values onTrue, std::span<const Value> onFalse) {
  for (size_t index = 0; index < onTrue.size(); ++index) {
    onTrue[index] =
        ops::where(ops::arrange(tests, {0}, onTrue[index].shape()), onTrue[index], onFalse[index]);
  }
  return onTrue;
}

// Running a region for elements that did not ask for it must not show.
void refuseEffects(const Graph& region) {
  for (NodeId id = 0; id < region.size(); ++id) {
    if (region[id].primitive->kind == PrimitiveClass::Host) {
      fail(ErrorKind::Trace,
           "under vmap, a branch or loop whose test differs between elements cannot print or take "
           "from an iterator. Move that outside it.");
    }
    for (const auto& inner : region[id].attributes.regions) refuseEffects(*inner);
  }
}

Values batchScan(const Node& call, std::span<const Value> operands) {
  const Attributes& attributes = call.attributes;
  const auto carryCount = static_cast<size_t>(attributes.integers[0]);
  const Value& batch = operands[0];
  LoopStaging staging(*batch.graph);
  Values arguments(operands.begin(), operands.end());
  for (size_t slot = 0; slot < carryCount; ++slot) arguments[slot] = staging.carry(operands[slot]);
  for (Value& sequence : std::span(arguments).subspan(carryCount, attributes.integers[1])) {
    const Value shared = ops::unstretched(sequence);
    sequence = shared ? repeated(staging.element(shared), batch)
                      : staging.element(ops::moveAxis(sequence, 0, 1));
  }
  const Values turn = mapRegion(*attributes.regions[0], arguments, batch);
  Values results =
      staging.closeScan(std::span(turn).first(carryCount), std::span(turn).subspan(carryCount),
                        attributes.dims[0], attributes.integers[2] != 0);
  for (Value& stacked : std::span(results).subspan(carryCount))
    stacked = ops::moveAxis(stacked, 1, 0);
  return results;
}

// Whether the test of a While may differ between elements. What the host gives never does.
bool testVaries(const Graph& body, std::span<const Value> operands) {
  std::vector<uint8_t> varies(body.size());
  for (size_t slot = 0; slot < operands.size(); ++slot) {
    varies[body.inputs()[slot]] = ops::unstretched(operands[slot]) ? 0 : 1;
  }
  for (bool hasSpread = true; hasSpread;) {
    hasSpread = false;
    for (NodeId id = 0; id < body.size(); ++id) {
      if (body[id].primitive->kind == PrimitiveClass::Host) continue;
      for (const NodeId operand : body[id].operands) varies[id] |= varies[operand];
    }
    for (size_t slot = 0; slot < body.outputs.size(); ++slot) {
      hasSpread |= varies[body.outputs[slot]] > varies[body.inputs()[slot]];
      varies[body.inputs()[slot]] |= varies[body.outputs[slot]];
    }
  }
  return varies[body.inputs()[0]] != 0;
}

// All elements take the same turns, so the test and the local sizes stay single.
Values batchSharedWhile(const Node& call, std::span<const Value> operands) {
  const Graph& body = *call.attributes.regions[0];
  const size_t singleCount = 1 + call.attributes.integers.size();
  const Value& batch = operands[0];
  const auto single = [](const Value& x) {
    const Value shared = ops::unstretched(x);
    return shared ? shared : ops::max(x, {0});
  };
  LoopStaging staging(*batch.graph);
  Values arguments(operands.begin(), operands.end());
  for (size_t slot = 0; slot < body.outputs.size(); ++slot) {
    arguments[slot] = slot < singleCount ? repeated(staging.carry(single(operands[slot])), batch)
                                         : staging.carry(operands[slot]);
  }
  Values nexts = mapRegion(body, arguments, batch);
  for (Value& next : std::span(nexts).first(singleCount)) next = single(next);
  Values results = staging.closeWhile(nexts, call.attributes.integers);
  for (Value& result : std::span(results).first(singleCount)) result = repeated(result, batch);
  return results;
}

// The loop goes on until every element is done, and those that are keep their state.
Values batchWhile(const Node& call, std::span<const Value> operands) {
  const Graph& body = *call.attributes.regions[0];
  if (!testVaries(body, operands)) return batchSharedWhile(call, operands);
  refuseEffects(body);
  LoopStaging staging(*operands[0].graph);
  staging.carry(ops::max(operands[0], {0}));
  Values arguments(operands.begin(), operands.end());
  for (Value& state : std::span(arguments).first(body.outputs.size())) state = staging.carry(state);
  Values nexts = pick(arguments[0], mapRegion(body, arguments, operands[0]), arguments);
  nexts.insert(nexts.begin(), ops::max(nexts[0], {0}));
  const Values results = staging.closeWhile(nexts);
  return {results.begin() + 1, results.end()};
}

Values batchBranch(const Node& call, std::span<const Value> operands) {
  const Value shared = ops::unstretched(operands[0]);
  const BranchStaging staging(*operands[0].graph);
  const auto side = [&](size_t number) {
    if (!shared) refuseEffects(*call.attributes.regions[number]);
    return mapRegion(*call.attributes.regions[number], operands.subspan(1), operands[0]);
  };
  const Values onTrue = side(0);
  const Values onFalse = side(1);
  return shared ? staging.close(shared, onTrue, onFalse) : pick(operands[0], onTrue, onFalse);
}

// The host is called once, and sees the whole batch of each operand that varies.
Values batchHost(const Node& call, std::span<const Value> operands) {
  Values arguments;
  for (const Value& operand : operands) {
    const Value shared = ops::unstretched(operand);
    arguments.push_back(shared ? shared : operand);
  }
  if (arguments[0].rank() != 0) arguments[0] = ops::sum(arguments[0], {0});
  Values results =
      ops::addCall(*operands[0].graph, PrimitiveClass::Host, arguments, call.attributes);
  for (Value& result : results) result = repeated(result, operands[0]);
  return results;
}

}  // namespace

Values batchCall(const Node& call, std::span<const Value> operands) {
  switch (call.primitive->kind) {
    case PrimitiveClass::Scan: return batchScan(call, operands);
    case PrimitiveClass::While: return batchWhile(call, operands);
    case PrimitiveClass::Branch: return batchBranch(call, operands);
    default: return batchHost(call, operands);
  }
}

}  // namespace treejit
