// What the family files share in defining primitives.
#pragma once

#include <cstddef>
#include <span>

#include "base/error.h"
#include "graph/primitive.h"
#include "math/function.h"
#include "ops/values.h"

namespace treejit::ops {

using kernel::Opcode;
using kernel::ValueId;

// Sets of dtypes.
constexpr unsigned bools = 1U << static_cast<unsigned>(DTypeKind::Bool);
constexpr unsigned integers = (1U << static_cast<unsigned>(DTypeKind::Unsigned)) |
                              (1U << static_cast<unsigned>(DTypeKind::Signed));
constexpr unsigned floats = 1U << static_cast<unsigned>(DTypeKind::Float);
constexpr unsigned complexes = 1U << static_cast<unsigned>(DTypeKind::Complex);
constexpr unsigned reals = integers | floats;
constexpr unsigned inexacts = floats | complexes;
constexpr unsigned numbers = reals | complexes;

// Refuses dtypes outside the set, and those that are for storage only.
void checkDType(DType dtype, unsigned allowed);
// Refuses a number that an integer dtype cannot hold.
void checkHolds(DType dtype, double number);
// Refuses sizes that are negative or that kernels cannot count to.
void checkSizes(Symbols& symbols, std::span<const Dim> shape);
// The size as the user knows it.
std::string sizeText(const Symbols& symbols, const Dim& size);
// For what no op builds, but a damaged file may hold.
void checkNode(const Node& node, bool isWellFormed);
// The type of the first operand, of which there must be `count`.
const TensorType& firstOperand(const Graph& graph, const Node& node, size_t count);
// Whether the axes are distinct and below `rank`, leaving aside those that are -1.
bool areDistinctAxes(const Axes& axes, int64_t rank);
// `followAxes`, from attributes.
IndexMap mapFollowing(const Axes& sources, int rank);

// Operands of one type, which is also the result's.
TensorType inferElementwise(Graph& graph, const Node& node, size_t count, unsigned allowed);
template <size_t count, unsigned allowed>
TensorType sameType(Graph& graph, const Node& node) {
  return inferElementwise(graph, node, count, allowed);
}

// A routine over the last axis of one operand, which is neither bool nor a byte.
TensorType inferRows(Graph& graph, const Node& node, unsigned allowed);

// Lowers to the primitive's `opcode`.
ValueId applyOpcode(kernel::Builder& builder, const Graph& graph, const Node& node,
                    std::span<const ValueId> operands);
ValueId applyFunction(kernel::Builder& builder, math::Function function,
                      std::span<const ValueId> operands);
template <math::Function function>
ValueId applyMath(kernel::Builder& builder, const Graph&, const Node&,
                  std::span<const ValueId> operands) {
  return applyFunction(builder, function, operands);
}
// The `cost` of an elementary function.
constexpr int mathCost = 20;

// The primitive of an elementary function of one argument, complex too if it has `expand`.
template <math::Function function>
constexpr Primitive elementary(std::string_view name, decltype(Primitive::pullback) pullback,
                               decltype(Primitive::expand) expand = nullptr) {
  return {.name = name,
          .infer = expand == nullptr ? sameType<1, floats> : sameType<1, inexacts>,
          .pullback = pullback,
          .expand = expand,
          .scalar = applyMath<function>,
          .cost = mathCost};
}

// The batching rule of a primitive that does not count axes from the front.
Value batchUnchanged(const Node& node, std::span<const Value> operands);
// Each axis one further back, but for -1, after a new axis 0 if `withBatch`.
Axes behindBatch(const Axes& axes, bool withBatch);
// `shape` behind axis 0 of `batch`.
Shape batchedShape(const Value& batch, const Shape& shape);
// The `expand` rule of a primitive that is linear in each of its two operands.
Value expandProduct(const Node& node, std::span<const Value> operands);
// Whether a complex value is a real one that promotion converted.
bool isPromotedReal(const Value& x);
// A real value as a complex one whose imaginary part need not be computed with.
Value promoteReal(const Value& x);
// z times i, or times -i.
Value timesI(const Value& z);
Value overI(const Value& z);

// Adds a node, after settling weak operands.
Value make(const Primitive& primitive, std::span<const Value> operands,
           const Attributes& attributes = {});
Value make(const Primitive& primitive, const Value& x, const Attributes& attributes);
Value make(const Primitive& primitive, const Value& x);
// Converts an integer or bool operand to a float first.
Value makeInexact(const Primitive& primitive, const Value& x);

// Two operands, promoted to one dtype and broadcast to one shape.
struct Pair {
  Pair(const Value& x, const Value& y, bool makesInexact = false);
  [[nodiscard]] DType dtype() const { return values[0].dtype(); }
  const Value& operator[](size_t index) const { return values[index]; }

  Value values[2];
};
Value make(const Primitive& primitive, const Pair& operands);
// `where` on operands of one shape, for a condition so seldom true that x is best computed only
// then.
Value whereRare(const Value& condition, const Value& x, const Value& y);
// Integer division toward zero.
Value truncatedQuotient(const Pair& operands);

// `x` converted as promotion does it.
Value promoteTo(const Value& x, DType dtype);
Value weakLike(const Value& like, double number);

// Whether `x` only repeats a scalar, which is then `x` or its operand.
bool isUniform(const Value& x);
// The scalar of a uniform value, broadcast to another shape.
Value refill(const Value& x, const Shape& shape);
// The first element along axis 0 if `x` only repeats it; else no value.
Value unstretched(const Value& x);
// Int32 indices into an axis: negative ones count from the end, and the rest are clamped.
Value clampedIndices(const Value& indices, const Dim& size);
// Bools and bytes as the 32-bit integers that they are summed in.
Value widened(const Value& x);
// A power of two that `size` does not exceed.
int64_t powerOfTwoAbove(Symbols& symbols, const Dim& size);

Shape joined(const Shape& first, const Shape& second);
Axes joined(const Axes& first, const Axes& second);
Shape part(const Shape& shape, size_t from, size_t to);

}  // namespace treejit::ops
