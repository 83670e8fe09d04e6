// Comparisons, and choices that rest on them.
#include <limits>

#include "ops/families.h"

namespace treejit::ops {
namespace {

template <unsigned allowed>
TensorType inferComparison(Graph& graph, const Node& node) {
  return {DType::Bool, inferElementwise(graph, node, 2, allowed).shape};
}

Value expandEquality(const Node& node, std::span<const Value> operands) {
  const Value same =
      equal(real(operands[0]), real(operands[1])) & equal(imag(operands[0]), imag(operands[1]));
  return node.primitive->opcode == Opcode::Equal ? same : ~same;
}

const Primitive equalPrimitive{
    .name = "equal",
    .infer = inferComparison<bools | numbers>,
    .expand = expandEquality,
    .scalar = applyOpcode,
    .opcode = Opcode::Equal,
};

const Primitive notEqualPrimitive{
    .name = "notEqual",
    .infer = inferComparison<bools | numbers>,
    .expand = expandEquality,
    .scalar = applyOpcode,
    .opcode = Opcode::NotEqual,
};

const Primitive lessPrimitive{
    .name = "less",
    .infer = inferComparison<reals>,
    .scalar = applyOpcode,
    .opcode = Opcode::Less,
};

const Primitive lessEqualPrimitive{
    .name = "lessEqual",
    .infer = inferComparison<reals>,
    .scalar = applyOpcode,
    .opcode = Opcode::LessEqual,
};

TensorType inferChoice(Graph& graph, const Node& node) {
  const TensorType& condition = firstOperand(graph, node, 3);
  const TensorType& type = graph[node.operands[1]].type;
  const TensorType& other = graph[node.operands[2]].type;
  checkNode(node, condition.dtype == DType::Bool && type.dtype == other.dtype &&
                      graph.symbols().equal(type.shape, condition.shape) &&
                      graph.symbols().equal(type.shape, other.shape));
  return type;
}

Value pullChoice(const Value& y, const Value& cotangent, size_t operand) {
  const Value condition = y.operand(0);
  return operand == 1 ? where(condition, cotangent, 0) : where(condition, 0, cotangent);
}

const Primitive wherePrimitive{
    .name = "where",
    .infer = inferChoice,
    .pullback = pullChoice,
    .scalar = applyOpcode,
    .opcode = Opcode::Select,
};

const Primitive whereRarePrimitive{
    .name = "whereRare",
    .infer = inferChoice,
    .pullback = pullChoice,
    .scalar = applyOpcode,
    .opcode = Opcode::SelectRare,
};

// Operands that tie share the cotangent.
Value pullExtreme(const Value& y, const Value& cotangent, size_t operand) {
  return where(equal(y.operand(operand), y),
               where(equal(y.operand(1 - operand), y), cotangent * 0.5, cotangent), 0);
}

const Primitive maximumPrimitive{
    .name = "maximum",
    .infer = sameType<2, reals>,
    .pullback = pullExtreme,
    .scalar = applyOpcode,
    .opcode = Opcode::Max,
};

const Primitive minimumPrimitive{
    .name = "minimum",
    .infer = sameType<2, reals>,
    .pullback = pullExtreme,
    .scalar = applyOpcode,
    .opcode = Opcode::Min,
};

void clip(Call& call) {
  const Value x = call.operand(0);
  const Value raised = call.has(1) ? maximum(x, call.operand(1)) : x;
  call.give(call.has(2) ? minimum(raised, call.operand(2)) : raised);
}

constexpr Op rows[] = {
    /// x == y.
    {"equal", "x: Operand, y: Operand", binaryOp<equal>},
    /// x != y.
    {"notEqual", "x: Operand, y: Operand", binaryOp<notEqual>},
    /// x < y.
    {"less", "x: Operand, y: Operand", binaryOp<(operator<)>},
    /// x <= y.
    {"lessEqual", "x: Operand, y: Operand", binaryOp<(operator<=)>},
    /// x > y.
    {"greater", "x: Operand, y: Operand", binaryOp<(operator>)>},
    /// x >= y.
    {"greaterEqual", "x: Operand, y: Operand", binaryOp<(operator>=)>},
    /// x where the condition holds, else y.
    {"where", "condition: Operand, x: Operand, y: Operand",
     [](Call& call) { call.give(where(call[0], call.operand(1), call.operand(2))); }},
    /// The greater of x and y; NaN if either is.
    {"maximum", "x: Operand, y: Operand", binaryOp<maximum>},
    /// The lesser of x and y; NaN if either is.
    {"minimum", "x: Operand, y: Operand", binaryOp<minimum>},
    /// x limited to the range from min to max.
    {"clip", "x: Operand, min?: Operand | null, max?: Operand | null", clip},
    /// Whether x is NaN.
    {"isnan", "x: Operand", unaryOp<isnan>},
    /// Whether x is infinite.
    {"isinf", "x: Operand", unaryOp<isinf>},
    /// Whether x is neither NaN nor infinite.
    {"isfinite", "x: Operand", unaryOp<isfinite>},
    /// Whether the sign bit of x is set, as it is for -0.
    {"signbit", "x: Operand", unaryOp<signbit>},
};

constexpr const Primitive* primitives[] = {
    &equalPrimitive, &notEqualPrimitive,  &lessPrimitive,    &lessEqualPrimitive,
    &wherePrimitive, &whereRarePrimitive, &maximumPrimitive, &minimumPrimitive,
};

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

constinit const Family comparisonFamily{rows, primitives};

Value equal(const Value& x, const Value& y) { return make(equalPrimitive, Pair(x, y)); }
Value equal(const Value& x, double y) { return equal(x, weakLike(x, y)); }
Value notEqual(const Value& x, const Value& y) { return make(notEqualPrimitive, Pair(x, y)); }

Value where(const Value& condition, const Value& x, const Value& y) {
  const Pair choices(x, y);
  const Shape shape = broadcastShapes(x.symbols(), condition.shape(), choices[0].shape());
  Value operands[] = {astype(condition, DType::Bool), choices[0], choices[1]};
  for (Value& operand : operands) operand = broadcastTo(operand, shape);
  return make(wherePrimitive, operands);
}

Value where(const Value& condition, const Value& x, double y) {
  return where(condition, x, weakLike(x, y));
}

Value where(const Value& condition, double x, const Value& y) {
  return where(condition, weakLike(y, x), y);
}

Value whereRare(const Value& condition, const Value& x, const Value& y) {
  return make(whereRarePrimitive, Values{condition, x, y});
}

Value isnan(const Value& x) { return notEqual(x, x); }

Value isinf(const Value& x) {
  return isComplex(x.dtype()) ? isinf(real(x)) | isinf(imag(x)) : equal(abs(x), infinity);
}

Value isfinite(const Value& x) {
  return isComplex(x.dtype()) ? isfinite(real(x)) & isfinite(imag(x)) : abs(x) < infinity;
}

Value signbit(const Value& x) {
  checkDType(x.dtype(), bools | reals);
  if (!isFloat(x.dtype())) return x < 0;
  return bitcast(x, x.dtype() == DType::Float32 ? DType::Int32 : DType::Int64) < 0;
}

Value maximum(const Value& x, const Value& y) {
  const Pair operands(x, y);
  return operands.dtype() == DType::Bool ? x | y : make(maximumPrimitive, operands);
}

Value minimum(const Value& x, const Value& y) {
  const Pair operands(x, y);
  return operands.dtype() == DType::Bool ? x & y : make(minimumPrimitive, operands);
}

Value maximum(const Value& x, double y) { return maximum(x, weakLike(x, y)); }
Value minimum(const Value& x, double y) { return minimum(x, weakLike(x, y)); }

}  // namespace treejit::ops

namespace treejit {

using namespace ops;

Value operator<(const Value& x, const Value& y) {
  const Pair operands(x, y);
  return operands.dtype() == DType::Bool ? ~x & y : make(lessPrimitive, operands);
}

Value operator<=(const Value& x, const Value& y) {
  const Pair operands(x, y);
  return operands.dtype() == DType::Bool ? ~x | y : make(lessEqualPrimitive, operands);
}

Value operator>(const Value& x, const Value& y) { return y < x; }
Value operator>=(const Value& x, const Value& y) { return y <= x; }
Value operator<(const Value& x, double y) { return x < weakLike(x, y); }
Value operator<=(const Value& x, double y) { return x <= weakLike(x, y); }
Value operator>(const Value& x, double y) { return x > weakLike(x, y); }
Value operator>=(const Value& x, double y) { return x >= weakLike(x, y); }

}  // namespace treejit
