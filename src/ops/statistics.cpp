// Reductions: the ones that users call.
#include <limits>

#include "ops/families.h"

namespace treejit::ops {
namespace {

void checkNotEmpty(const Value& x, const Axes& axes) {
  if (!x.symbols().atMost(1, countAlong(x, axes))) {
    fail(ErrorKind::Shape, "there is no element to choose along the reduced axes of ",
         describeShape(x), ". Reduce other axes, or pad with a first value.");
  }
}

// `x` in the dtype that slot 3 asks for.
Value accumulated(const Call& call, const Value& x) {
  return call.has(3) ? astype(x, call.dtype(3)) : widened(x);
}

Value sumOf(const Call& call, const Value& x, const Axes& axes) {
  return sum(accumulated(call, x), axes);
}

Value prodOf(const Call& call, const Value& x, const Axes& axes) {
  return prod(accumulated(call, x), axes);
}

Value meanOf(const Call&, const Value& x, const Axes& axes) { return mean(x, axes); }
Value maxOf(const Call&, const Value& x, const Axes& axes) {
  checkNotEmpty(x, axes);
  return max(x, axes);
}

Value minOf(const Call&, const Value& x, const Axes& axes) {
  checkNotEmpty(x, axes);
  return min(x, axes);
}

Value anyOf(const Call&, const Value& x, const Axes& axes) {
  return max(astype(x, DType::Bool), axes);
}

Value allOf(const Call&, const Value& x, const Axes& axes) {
  return min(astype(x, DType::Bool), axes);
}

Value countOf(const Call&, const Value& x, const Axes& axes) {
  return sum(widened(astype(x, DType::Bool)), axes);
}

Value sumOfSquares(const Value& x, const Axes& axes) {
  return sum(isComplex(x.dtype()) ? square(real(x)) + square(imag(x)) : square(x), axes);
}

Value varianceOf(const Call& call, const Value& x, const Axes& axes) {
  const Value total = sumOfSquares(x - spread(mean(x, axes), x, axes), axes);
  const Value count = astype(weakSize(*x.graph, countAlong(x, axes)), total.dtype());
  return total / (call.has(3) ? maximum(count - call.number(3), 0) : count);
}

Value deviationOf(const Call& call, const Value& x, const Axes& axes) {
  return sqrt(varianceOf(call, x, axes));
}

Value normOf(const Call&, const Value& x, const Axes& axes) {
  return sqrt(sumOfSquares(inexact(x), axes));
}

// The first position of the extreme, or of a NaN, among the reduced axes taken together.
Value positionOf(const Value& extreme, const Value& x, const Axes& axes) {
  const Shape sizes = sizesAlong(x, axes);
  const Value position =
      arrange(reshape(iota(*x.graph, elementCount(sizes)), sizes), axes, x.shape());
  const Value isExtreme = equal(x, spread(extreme, x, axes));
  return min(where(isFloat(x.dtype()) ? isExtreme | isnan(x) : isExtreme, position,
                   std::numeric_limits<int32_t>::max()),
             axes);
}

Value argmaxOf(const Call& call, const Value& x, const Axes& axes) {
  return positionOf(maxOf(call, x, axes), x, axes);
}

Value argminOf(const Call& call, const Value& x, const Axes& axes) {
  return positionOf(minOf(call, x, axes), x, axes);
}

constexpr Op rows[] = {
    /// The sum over axes, by default all.
    {"sum", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean, dtype?: DType }",
     reducingOp<sumOf>},
    /// The product over axes, by default all.
    {"prod", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean, dtype?: DType }",
     reducingOp<prodOf>},
    /// The mean over axes, by default all.
    {"mean", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }",
     reducingOp<meanOf>},
    /// The greatest element over axes, by default all; NaN if there is one.
    {"max", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }", reducingOp<maxOf>},
    /// The least element over axes, by default all; NaN if there is one.
    {"min", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }", reducingOp<minOf>},
    /// The variance over axes, dividing by their number of elements less the correction.
    {"var", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean, correction?: number }",
     reducingOp<varianceOf>},
    /// The square root of `var`.
    {"std", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean, correction?: number }",
     reducingOp<deviationOf>},
    /// The Euclidean length over axes, by default all.
    {"vectorNorm", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }",
     reducingOp<normOf>},
    /// Whether any element is true or not 0.
    {"any", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }", reducingOp<anyOf>},
    /// Whether every element is true or not 0.
    {"all", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }", reducingOp<allOf>},
    /// How many elements are true or not 0.
    {"countNonzero", "x: Operand, axis?: Axes | null, options?: { keepDims?: boolean }",
     reducingOp<countOf>},
    /// The first position of the greatest element along an axis, or in the flattened x.
    {"argmax", "x: Operand, axis?: number | null, options?: { keepDims?: boolean }",
     reducingOp<argmaxOf>},
    /// The first position of the least element along an axis, or in the flattened x.
    {"argmin", "x: Operand, axis?: number | null, options?: { keepDims?: boolean }",
     reducingOp<argminOf>},
};

}  // namespace

constinit const Family statisticsFamily{rows, {}};

void giveReduced(Call& call, Reduction reduction) {
  const Value x = call[0];
  const Axes axes = call.axes(1, x);
  const Value reduced = reduction(call, x, axes);
  call.give(call.flag(2) ? expandDims(reduced, axes) : reduced);
}

}  // namespace treejit::ops
