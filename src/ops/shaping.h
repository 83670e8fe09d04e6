// Ops that move elements without changing them.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "ops/values.h"

namespace treejit::ops {

// The axis counted from the front.
int64_t checkedAxis(int64_t axis, int64_t rank);
// Likewise, and none may repeat.
Axes checkedAxes(const Axes& axes, int64_t rank);
// from, from + 1, ..., to - 1
Axes axisRange(int64_t from, int64_t to);
// The ascending axes below `rank` that are not among `axes`.
Axes otherAxes(const Axes& axes, int64_t rank);
const Dim& sizeAlong(const Value& x, int64_t axis);
Shape sizesAlong(const Value& x, const Axes& axes);
// The number of elements along these axes together.
Dim countAlong(const Value& x, const Axes& axes);
// The shape as the user knows it, for messages.
std::string describeShape(const Value& x);
std::optional<Dim> broadcastSizes(Symbols& symbols, const Dim& left, const Dim& right);
Shape broadcastShapes(Symbols& symbols, const Shape& left, const Shape& right);

// Axis k of `x` becomes axis `targets[k]` of `shape`, or is dropped if that is -1 and its size
// is 1. Elements repeat along the other axes of `shape`.
Value arrange(const Value& x, Axes targets, const Shape& shape);
Value broadcastTo(const Value& x, const Shape& shape);
Value permute(const Value& x, const Axes& order);
Value moveAxis(const Value& x, int64_t from, int64_t to);
Value matrixTranspose(const Value& x);
// `axes` are those of the result.
Value expandDims(const Value& x, const Axes& axes);
// One size may be -1.
Value reshape(const Value& x, Shape shape);
Value flatten(const Value& x);

// Where a view lies in a tensor: its axis j advances along axis `axes[j]` by `steps[j]`.
struct Window {
  // One for each axis of the tensor.
  Shape offsets;
  Shape sizes;
  Axes axes;
  Axes steps;

  static Window whole(const Shape& shape);
};

// The window must be in bounds.
Value slice(const Value& x, const Window& window);
Value sliceAxis(const Value& x, int64_t axis, const Dim& start, const Dim& size);
// Lacks the axis.
Value elementAt(const Value& x, int64_t axis, const Dim& index);
Value flip(const Value& x, const Axes& axes);

Value concat(std::span<const Value> parts, int64_t axis);
Value concat(const Value& first, const Value& second, int64_t axis);
Value stack(std::span<const Value> parts, int64_t axis);
Value stack(const Value& first, const Value& second, int64_t axis);
// `widths` holds the count before and the count after, for each axis in turn.
Value pad(const Value& x, const Shape& widths, const Value& fill);
// `base` with `patch` written over, or added to, the window.
Value embed(const Value& base, const Value& patch, const Window& window, bool accumulates);
// The sum of terms of one type. Patches added to zeros are added to the other terms instead.
Value addAll(std::span<const Value> terms);

// Negative indices count from the end; those still out of range are clamped.
Value take(const Value& x, const Value& indices, int64_t axis);
Value takeAlongAxis(const Value& x, const Value& indices, int64_t axis);
// The reverse of `take`: adds `updates` where it would read. Indices out of range are dropped.
Value scatterAdd(const Value& x, const Value& indices, const Value& updates, int64_t axis);
// The diagonal becomes the last axis.
Value diagonal(const Value& x, int64_t firstAxis, int64_t secondAxis);

}  // namespace treejit::ops
