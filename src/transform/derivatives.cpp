#include "transform/derivatives.h"

#include <algorithm>

#include "ops/ops.h"
#include "ops/rules.h"
#include "transform/batching.h"
#include "transform/call_rules.h"
#include "transform/dependence.h"

namespace treejit {
namespace {

using ops::Values;

// A cotangent or tangent, checked against the value that it belongs to.
Value conforming(const Value& change, const Value& primal, std::string_view role, size_t index) {
  Symbols& symbols = primal.symbols();
  if (change.weakness == Weakness::None && !symbols.equal(change.shape(), primal.shape())) {
    fail(ErrorKind::Shape, role, " ", index, " has shape ", ops::describeShape(change),
         ". Give it the shape of its tensor, ", ops::describeShape(primal), ".");
  }
  if (isComplex(change.dtype()) && !isComplex(primal.dtype())) {
    fail(ErrorKind::DType, role, " ", index, " is complex, but its tensor is ",
         dtypeName(primal.dtype()), ". Take its real part.");
  }
  return ops::broadcastTo(ops::promoteTo(change, primal.dtype()), primal.shape());
}

// A call's entry of `terms` holds the cotangent of each of its results.
void passThroughCall(const Value& call, const Dependence& dependence, std::vector<Values>& terms) {
  const std::vector<NodeId>& operands = call.node().operands;
  std::vector<size_t> wanted;
  for (size_t slot = 0; slot < operands.size(); ++slot) {
    if (dependence.has(operands[slot]) && isInexact(call.operand(slot).dtype()))
      wanted.push_back(slot);
  }
  const Values changes = pullbackCall(call, terms[dependence.place(call.id)], wanted);
  for (size_t index = 0; index < wanted.size(); ++index) {
    terms[dependence.place(operands[wanted[index]])].push_back(changes[index]);
  }
}

int64_t exampleCount(const Value& x) {
  return x.symbols().example(elementCount(x.shape())).value_or(maxTensorBytes);
}

// Applies a linear map to each unit vector of the type of `like`, all at once. Each result has the
// axes of `like` before its own, or after them.
template <class Linear>
Values overBasis(const Value& like, bool comesFirst, Linear apply) {
  const Dim count = elementCount(like.shape());
  const Value basis =
      ops::reshape(ops::eye(*like.graph, count, like.dtype()), ops::joined({count}, like.shape()));
  const int64_t axis = 0;
  const Value element = elementOf(basis, axis);
  const Values images = apply(element);
  Values results = overBatch(images, ops::Axes(images.size(), comesFirst ? 0 : -1), {&element, 1},
                             {&basis, 1}, {&axis, 1});
  for (size_t index = 0; index < results.size(); ++index) {
    const Shape& own = images[index].shape();
    results[index] = ops::reshape(results[index], comesFirst ? ops::joined(like.shape(), own)
                                                             : ops::joined(own, like.shape()));
  }
  return results;
}

}  // namespace

Values pullback(std::span<const Value> outputs, std::span<const Value> cotangents,
                std::span<const Value> inputs) {
  if (inputs.empty()) return {};
  Graph& graph = *inputs[0].graph;
  graph.symbols().setCause("a derivative");
  const Dependence dependence(outputs, inputs, true);
  // The terms of each node's cotangent. Summing them at once lets patches share one tensor.
  std::vector<Values> terms(dependence.count());
  for (size_t index = 0; index < outputs.size(); ++index) {
    const Value& output = outputs[index];
    if (!isInexact(output.dtype())) continue;
    const Value cotangent = conforming(cotangents[index], output, "cotangent", index);
    if (dependence.has(output.id)) terms[dependence.place(output.id)].push_back(cotangent);
  }
  for (NodeId id = dependence.end(); id-- > dependence.begin();) {
    Values& own = terms[dependence.place(id)];
    if (!own.empty() && isCall(graph[id].primitive->kind)) {
      passThroughCall({&graph, id}, dependence, terms);
      continue;
    }
    if (own.empty() || dependence.isSource(id)) continue;
    const Value cotangent = ops::addAll(own);
    own = Values();
    const Node& node = graph[id];
    if (node.primitive->kind == PrimitiveClass::Result) {
      Values& byResult = terms[dependence.place(node.operands[0])];
      byResult.resize(graph[node.operands[0]].attributes.results.size());
      byResult[node.attributes.integers[0]] = cotangent;
      continue;
    }
    for (size_t operand = 0; operand < node.operands.size(); ++operand) {
      if (!dependence.has(node.operands[operand])) continue;
      if (const Value term = node.primitive->pullback({&graph, id}, cotangent, operand)) {
        terms[dependence.place(node.operands[operand])].push_back(term);
      }
    }
  }
  Values results;
  for (const Value& input : inputs) {
    const Values& own = terms[dependence.place(input.id)];
    results.push_back(own.empty() ? ops::fullLike(input, 0) : ops::addAll(own));
  }
  return results;
}

Values gradient(const Value& output, std::span<const Value> inputs) {
  if (output.rank() != 0) {
    fail(ErrorKind::Shape, "a gradient needs a scalar result, but the function gave shape ",
         ops::describeShape(output), ". Sum it, or use jacobian or vjp.");
  }
  if (!isFloat(output.dtype())) {
    fail(ErrorKind::DType, "a gradient needs a real float result, but the function gave ",
         dtypeName(output.dtype()), ". Return a real part or a float, or use jacobian or vjp.");
  }
  const Value one = ops::weakLike(output, 1);
  return pullback({&output, 1}, {&one, 1}, inputs);
}

// A pullback is linear in its cotangents, so its own pullback is the forward derivative.
Values pushforward(std::span<const Value> outputs, std::span<const Value> inputs,
                   std::span<const Value> tangents) {
  Values cotangents;
  for (const Value& output : outputs) cotangents.push_back(ops::watch(ops::fullLike(output, 0)));
  Values checked;
  for (const Value& input : inputs) {
    checked.push_back(conforming(tangents[checked.size()], input, "tangent", checked.size()));
  }
  return pullback(pullback(outputs, cotangents, inputs), checked, cotangents);
}

Values jacobian(const Value& output, std::span<const Value> inputs) {
  // Reverse mode costs a pass for each element of the output, and forward mode one for each element
  // of an input. Only reverse mode sees both parts of a complex input in a real output, and only
  // forward mode both parts of a complex output.
  int64_t inputCount = 0;
  for (const Value& input : inputs) {
    inputCount += isComplex(input.dtype()) ? maxTensorBytes : exampleCount(input);
  }
  if (!isComplex(output.dtype()) && exampleCount(output) <= inputCount) {
    return overBasis(output, true, [&](const Value& cotangent) {
      return pullback({&output, 1}, {&cotangent, 1}, inputs);
    });
  }
  Values results;
  for (const Value& input : inputs) {
    const Value columns = overBasis(input, false, [&](const Value& tangent) {
      return pushforward({&output, 1}, {&input, 1}, {&tangent, 1});
    })[0];
    // Both modes must agree on the dtype.
    results.push_back(isComplex(output.dtype()) ? columns : ops::astype(columns, input.dtype()));
  }
  return results;
}

}  // namespace treejit
