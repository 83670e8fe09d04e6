#include "transform/control.h"

#include <utility>

#include "ops/calls.h"
#include "ops/complex.h"
#include "ops/markers.h"
#include "ops/rules.h"
#include "transform/dependence.h"
#include "transform/region.h"

namespace treejit {
namespace {

using ops::Values;

void append(Values& list, std::span<const Value> more) {
  list.insert(list.end(), more.begin(), more.end());
}

void appendReal(Values& list, std::span<const Value> more) {
  for (const Value& value : more) list.push_back(ops::asReal(value));
}

}  // namespace

Value LoopStaging::addParameter(std::vector<Parameter>& list, const Value& outer,
                                size_t droppedAxes) {
  const Value real = ops::asReal(outer);
  const Value placeholder =
      ops::placeholder(*graph_, {real.dtype(), ops::part(real.shape(), droppedAxes, real.rank())});
  list.push_back({real, placeholder, outer.dtype()});
  return ops::fromReal(placeholder, outer.dtype());
}

Value LoopStaging::carry(const Value& initial) { return addParameter(carries_, initial, 0); }
Value LoopStaging::element(const Value& sequence) { return addParameter(sequences_, sequence, 1); }

Values LoopStaging::closeScan(std::span<const Value> nexts, std::span<const Value> stacked,
                              const Dim& length, bool backwards) {
  return close(nexts, stacked, &length, backwards, {});
}

Values LoopStaging::closeWhile(std::span<const Value> nexts, std::span<const int64_t> locals) {
  return close(nexts, {}, nullptr, false, locals);
}

Values LoopStaging::close(std::span<const Value> nexts, std::span<const Value> stacked,
                          const Dim* length, bool backwards, std::span<const int64_t> locals) {
  Values parameters;
  Values operands;
  Values outputs;
  Values unchanged;
  Values results;
  std::vector<size_t> changing;
  for (size_t index = 0; index < carries_.size(); ++index) {
    const Parameter& carry = carries_[index];
    const Value next = ops::asReal(nexts[index]);
    if (next.id == carry.placeholder.id && (length != nullptr || index > locals.size())) {
      unchanged.push_back(carry.placeholder);
      results.push_back(carry.outer);
      continue;
    }
    changing.push_back(index);
    parameters.push_back(carry.placeholder);
    operands.push_back(carry.outer);
    outputs.push_back(next);
  }
  appendReal(outputs, stacked);
  outputs = substitute(outputs, unchanged, results);

  Attributes attributes{.integers = {locals.begin(), locals.end()}};
  if (length != nullptr) {
    // Every carry's history is a further result, for derivatives. Lowering drops those unread.
    append(outputs, parameters);
    Values elements;
    for (const Parameter& sequence : sequences_) elements.push_back(sequence.placeholder);
    if (!elements.empty()) {
      const Dependence reads(outputs, elements, false);
      for (const Parameter& sequence : sequences_) {
        if (!reads.has(sequence.placeholder.id)) continue;
        parameters.push_back(sequence.placeholder);
        operands.push_back(sequence.outer);
      }
    }
    attributes.integers = {std::ssize(changing), std::ssize(parameters) - std::ssize(changing),
                           backwards ? 1 : 0};
    attributes.dims = {*length};
  }
  // What depends on no carry may still have a local size, and so cannot move out of the loop.
  Regions body = extractRegions(*graph_, begin_, !locals.empty(), parameters, {&outputs, 1});
  append(operands, body.captures);
  attributes.regions = std::move(body.graphs);
  const Values given =
      ops::addCall(*graph_, length != nullptr ? PrimitiveClass::Scan : PrimitiveClass::While,
                   operands, std::move(attributes));

  results.clear();
  size_t next = 0;
  for (size_t index = 0; index < carries_.size(); ++index) {
    const bool changes = next < changing.size() && changing[next] == index;
    results.push_back(
        ops::fromReal(changes ? given[next++] : carries_[index].outer, carries_[index].dtype));
  }
  for (const Value& each : stacked) results.push_back(ops::fromReal(given[next++], each.dtype()));
  return results;
}

Values BranchStaging::close(const Value& test, std::span<const Value> onTrue,
                            std::span<const Value> onFalse) const {
  // What both sides hand on from before them needs no copy.
  const auto passes = [&](size_t index) {
    const Value& value = onTrue[index];
    return value.id == onFalse[index].id && (value.id < begin_ || value.node().operands.empty());
  };
  std::vector<Values> sides(2);
  for (size_t index = 0; index < onTrue.size(); ++index) {
    if (passes(index)) continue;
    sides[0].push_back(ops::asReal(onTrue[index]));
    sides[1].push_back(ops::asReal(onFalse[index]));
  }
  Regions regions = extractRegions(*test.graph, begin_, true, {}, sides);
  Values operands{test};
  append(operands, regions.captures);
  const Values given = ops::addCall(*test.graph, PrimitiveClass::Branch, operands,
                                    {.regions = std::move(regions.graphs)});
  Values results;
  size_t next = 0;
  for (size_t index = 0; index < onTrue.size(); ++index) {
    results.push_back(passes(index) ? onTrue[index]
                                    : ops::fromReal(given[next++], onTrue[index].dtype()));
  }
  return results;
}

Values callHost(int callback, const Value& token, std::span<const Value> operands,
                std::span<const TensorType> results) {
  Values all{token};
  appendReal(all, operands);
  Attributes attributes{.integers = {callback}, .results = {token.type()}};
  for (TensorType type : results) {
    if (isComplex(type.dtype)) type.shape.emplace_back(2);
    attributes.results.push_back({realPartOf(type.dtype), std::move(type.shape)});
  }
  Values given = ops::addCall(*token.graph, PrimitiveClass::Host, all, std::move(attributes));
  for (size_t index = 0; index < results.size(); ++index) {
    given[index + 1] = ops::fromReal(given[index + 1], results[index].dtype);
  }
  return given;
}

}  // namespace treejit
