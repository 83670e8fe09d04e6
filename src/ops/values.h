// Constants, weak numbers and dtype promotion.
//
// A weak value stands for a host number: a float64 scalar, an int64 constant or a size. It takes
// the dtype of the tensor that it meets, and the default float if it meets none.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/graph.h"

namespace treejit::ops {

using Values = std::vector<Value>;
// Axes may be negative unless a comment says otherwise.
using Axes = std::vector<int64_t>;

// A scalar. An integer dtype that cannot hold the number is an error.
Value constant(Graph& graph, double number, DType dtype);
Value full(Graph& graph, const Shape& shape, double number, DType dtype);
Value fullLike(const Value& like, double number);
// The Int32 vector 0, 1, ...
Value iota(Graph& graph, const Dim& count);
// The Int32 position along one axis of `shape`.
Value positions(Graph& graph, const Shape& shape, int64_t axis);

Value weakNumber(Graph& graph, double number);
Value weakInteger(Graph& graph, int64_t number);
Value weakSize(Graph& graph, const Dim& size);

// The number that every element of a real constant or its broadcast holds.
std::optional<double> constantOf(const Value& x);

// Floats truncate and saturate on their way to integers; complex numbers lose their imaginary part.
Value astype(const Value& x, DType dtype);
Value bitcast(const Value& x, DType dtype);
// Gives a weak value its default dtype.
Value settle(const Value& x);
// Converts integers and bools to floats.
Value inexact(const Value& x);

DType commonDType(std::span<const Value> operands);
// Like `commonDType`, but a float where that gives an integer or bool.
DType commonInexactDType(std::span<const Value> operands);

}  // namespace treejit::ops
