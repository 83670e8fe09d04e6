// Axis lists and broadcasting.
#include <algorithm>

#include "base/error.h"
#include "ops/rules.h"
#include "ops/shaping.h"

namespace treejit::ops {

int64_t checkedAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) {
    fail(ErrorKind::Shape, "there is no axis ", axis, " at rank ", rank, ". ",
         rank == 0 ? cat("Give a tensor with at least one axis.")
                   : cat("Give an axis from ", -rank, " to ", rank - 1, "."));
  }
  return axis < 0 ? axis + rank : axis;
}

Axes checkedAxes(const Axes& axes, int64_t rank) {
  Axes checked;
  for (const int64_t axis : axes) checked.push_back(checkedAxis(axis, rank));
  if (!areDistinctAxes(checked, rank)) {
    fail(ErrorKind::Shape, "the axes [", join(axes, ", ", [](int64_t axis) { return axis; }),
         "] name one axis twice. Name each once.");
  }
  return checked;
}

Axes axisRange(int64_t from, int64_t to) {
  Axes axes;
  for (int64_t axis = from; axis < to; ++axis) axes.push_back(axis);
  return axes;
}

Axes otherAxes(const Axes& axes, int64_t rank) {
  Axes others;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  return others;
}

const Dim& sizeAlong(const Value& x, int64_t axis) {
  return x.shape()[checkedAxis(axis, x.rank())];
}

Shape sizesAlong(const Value& x, const Axes& axes) {
  Shape sizes;
  for (const int64_t axis : axes) sizes.push_back(sizeAlong(x, axis));
  return sizes;
}

Dim countAlong(const Value& x, const Axes& axes) { return elementCount(sizesAlong(x, axes)); }

std::string describeShape(const Value& x) { return x.symbols().describe(x.shape()); }

std::optional<Dim> broadcastSizes(Symbols& symbols, const Dim& left, const Dim& right) {
  if (symbols.resolve(left) == 1) return right;
  if (symbols.resolve(right) == 1) return left;
  // The examples choose the one question to ask: sizes that agree may be 1 or not, and a size that
  // meets a 1 may be anything.
  const bool isLeftOne = symbols.example(left) == 1;
  if (isLeftOne != (symbols.example(right) == 1)) {
    symbols.equal(isLeftOne ? left : right, 1);
    return isLeftOne ? right : left;
  }
  if (symbols.equal(left, right)) return left;
  // A function may catch the error, and its trace then holds only while neither size is 1.
  if (symbols.equal(left, 1)) return right;
  return symbols.equal(right, 1) ? std::optional(left) : std::nullopt;
}

Shape broadcastShapes(Symbols& symbols, const Shape& left, const Shape& right) {
  const bool swaps = left.size() < right.size();
  const Shape& shorter = swaps ? left : right;
  Shape shape = swaps ? right : left;
  Dim* size = shape.data() + (shape.size() - shorter.size());
  for (const Dim& other : shorter) {
    const std::optional<Dim> common = broadcastSizes(symbols, *size, other);
    if (!common) {
      fail(ErrorKind::Shape, "the shapes ", symbols.describe(left), " and ",
           symbols.describe(right),
           " do not broadcast. Counted from the last axis, sizes must be equal or 1.");
    }
    *size++ = *common;
  }
  return shape;
}

}  // namespace treejit::ops
