// Nodes that compute nothing, and mean something only to the transforms.
#pragma once

#include <span>

#include "ops/values.h"

namespace treejit::ops {

// A new node equal to `x`, to differentiate by. Other uses of `x` do not count as uses of it.
Value watch(const Value& x);
Value stopGradient(const Value& x);
// A new node that stands for any one element of a batch. It cannot be computed.
Value placeholder(Graph& graph, const TensorType& type);
// Whether the node is a `watch` or a `stopGradient`, which only passes its operand on.
bool isMarker(const Node& node);

// The node over other operands of the same shapes, in their graph or, if it has none, in `graph`.
// A `watch` gives its operand, so that a copy of it is never taken for a live one.
Value rebuild(Graph& graph, const Node& node, std::span<const Value> operands);

}  // namespace treejit::ops
