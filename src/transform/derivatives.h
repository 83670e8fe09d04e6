// Derivatives, taken inside the open graph: their nodes are ordinary ones, so transforms nest.
//
// Mark each input with `ops::watch`, build the function on the marked values, then call one of
// these with the marked values as `inputs`. Inputs are floats or complex. Conventions are JAX's.
#pragma once

#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit {

// The cotangent of each input, zeros included. A cotangent has its output's shape, or is a weak
// number. Outputs that are neither float nor complex are ignored, and may repeat.
std::vector<Value> pullback(std::span<const Value> outputs, std::span<const Value> cotangents,
                            std::span<const Value> inputs);
// The pullback of 1 from a real scalar.
std::vector<Value> gradient(const Value& output, std::span<const Value> inputs);
// The tangent of each output; zeros for those that are neither float nor complex.
std::vector<Value> pushforward(std::span<const Value> outputs, std::span<const Value> inputs,
                               std::span<const Value> tangents);
// For each input, a tensor of the output's axes followed by the input's.
std::vector<Value> jacobian(const Value& output, std::span<const Value> inputs);

}  // namespace treejit
