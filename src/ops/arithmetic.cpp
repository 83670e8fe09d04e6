// The four operations, negation and absolute values.
#include <cmath>

#include "ops/families.h"

namespace treejit::ops {
namespace {

const Primitive addPrimitive{
    .name = "add",
    .infer = sameType<2, numbers>,
    .pullback = [](const Value&, const Value& cotangent, size_t) { return cotangent; },
    .scalar = applyOpcode,
    .opcode = Opcode::Add,
};

const Primitive subPrimitive{
    .name = "sub",
    .infer = sameType<2, numbers>,
    .pullback = [](const Value&, const Value& cotangent,
                   size_t operand) { return operand == 0 ? cotangent : -cotangent; },
    .scalar = applyOpcode,
    .opcode = Opcode::Sub,
};

const Primitive negPrimitive{
    .name = "neg",
    .infer = sameType<1, numbers>,
    .pullback = [](const Value&, const Value& cotangent, size_t) { return -cotangent; },
    .scalar = applyOpcode,
    .opcode = Opcode::Neg,
};

const Primitive mulPrimitive{
    .name = "mul",
    .infer = sameType<2, numbers>,
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t operand) { return cotangent * y.operand(1 - operand); },
    .expand = expandProduct,
    .scalar = applyOpcode,
    .opcode = Opcode::Mul,
};

// Smith's method: dividing through by the divisor's larger part keeps every product in range.
Value scaledQuotient(std::span<const Value> operands) {
  const Value a = real(operands[0]);
  const Value b = imag(operands[0]);
  const Value c = real(operands[1]);
  const Value d = imag(operands[1]);
  const Value swaps = abs(c) < abs(d);
  const Value larger = where(swaps, d, c);
  const Value smaller = where(swaps, c, d);
  const Value ratio = where(equal(smaller, 0), 0, smaller / larger);
  const Value scale = larger + smaller * ratio;
  if (isPromotedReal(operands[0])) {
    const Value major = a / scale;
    const Value minor = major * ratio;
    return complex(where(swaps, minor, major), -where(swaps, major, minor));
  }
  const Value first = where(swaps, b, a);
  const Value second = where(swaps, a, b);
  const Value cross = first * ratio;
  return complex((first + second * ratio) / scale,
                 where(swaps, cross - second, second - cross) / scale);
}

// A divisor of ordinary size has a reciprocal that takes one division, and that a derivative
// shares.
Value expandQuotient(const Node&, std::span<const Value> operands) {
  const Value a = real(operands[0]);
  const Value b = imag(operands[0]);
  const Value c = real(operands[1]);
  const Value d = imag(operands[1]);
  if (isPromotedReal(operands[1])) return complex(a / c, b / c);
  const Value norm = c * c + d * d;
  const Value inverseNorm = 1 / norm;
  const Value re = c * inverseNorm;
  const Value im = d * inverseNorm;
  const double limit = c.dtype() == DType::Float64 ? 0x1p900 : 0x1p100;
  const Value isExtreme = norm + inverseNorm > limit;
  const Value scaled = scaledQuotient(operands);
  const bool isReal = isPromotedReal(operands[0]);
  return complex(whereRare(isExtreme, real(scaled), isReal ? a * re : a * re + b * im),
                 whereRare(isExtreme, imag(scaled), isReal ? -(a * im) : b * re - a * im));
}

// Integers truncate.
const Primitive divPrimitive{
    .name = "div",
    .infer = sameType<2, numbers>,
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          const Value share = cotangent / y.operand(1);
          return operand == 0 ? share : -(share * y);
        },
    .expand = expandQuotient,
    .scalar = applyOpcode,
    .opcode = Opcode::Div,
    .cost = 4,
};

const Primitive absPrimitive{
    .name = "abs",
    .infer = sameType<1, reals>,
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return where(y.operand(0) >= 0, cotangent, -cotangent); },
    .scalar = applyOpcode,
    .opcode = Opcode::Abs,
};

// The exact reciprocal of a constant, if it has one in every float dtype.
std::optional<double> exactReciprocal(const Value& x) {
  const double number = constantOf(x).value_or(0);
  int exponent = 0;
  const bool isExact = std::abs(std::frexp(number, &exponent)) == 0.5 && std::abs(exponent) < 126;
  return isExact ? std::optional(1 / number) : std::nullopt;
}

void polyval(Call& call) {
  const Value x = call.operand(1);
  Values terms;
  if (call.argument(0).kind == Argument::Kind::Tensor) {
    const Value list = call[0];
    const int64_t count = x.symbols().pin(sizeAlong(list, 0));
    for (int64_t index = 0; index < count; ++index) terms.push_back(elementAt(list, 0, index));
  } else if (!call.items(0).empty()) {
    terms = call.operands(0);
  }
  terms.push_back(x);
  const DType dtype = commonDType(terms);
  terms.pop_back();
  Value total = full(call.graph(), x.shape(), 0, dtype);
  for (const Value& term : terms) {
    total = &term == terms.data() ? Pair(total, term)[1] : total * x + term;
  }
  call.give(total);
}

constexpr Op rows[] = {
    /// x + y.
    {"add", "x: Operand, y: Operand", binaryOp<(operator+)>},
    /// x - y.
    {"sub", "x: Operand, y: Operand", binaryOp<(operator-)>},
    /// x * y.
    {"mul", "x: Operand, y: Operand", binaryOp<(operator*)>},
    /// x / y. Integers give floats; see `floorDivide`.
    {"div", "x: Operand, y: Operand", binaryOp<(operator/)>},
    /// -x.
    {"neg", "x: Operand", unaryOp<(operator-)>},
    /// x itself.
    {"positive", "x: Operand", unaryOp<settle>},
    /// 1 / x.
    {"reciprocal", "x: Operand", [](Call& call) { call.give(1 / call[0]); }},
    /// The absolute value, which is real for a complex x.
    {"abs", "x: Operand", unaryOp<abs>},
    /// -1, 0 or 1; x / |x| for a complex x.
    {"sign", "x: Operand", unaryOp<sign>},
    /// The magnitude of x with the sign of y.
    {"copysign", "x: Operand, y: Operand", binaryOp<copysign>},
    /// The polynomial with these coefficients, highest power first, at x.
    {"polyval", "coefficients: Operand | readonly Operand[], x: Operand", polyval},
};

constexpr const Primitive* primitives[] = {&addPrimitive, &subPrimitive, &negPrimitive,
                                           &mulPrimitive, &divPrimitive, &absPrimitive};

}  // namespace

constinit const Family arithmeticFamily{rows, primitives};

Value truncatedQuotient(const Pair& operands) { return make(divPrimitive, operands); }

Value abs(const Value& x) {
  if (isComplex(x.dtype())) return hypot(real(x), imag(x));
  return kindOf(x.dtype()) <= DTypeKind::Unsigned ? x : make(absPrimitive, x);
}

Value sign(const Value& x) {
  if (isComplex(x.dtype())) return x / where(equal(x, 0), 1, abs(x));
  checkDType(x.dtype(), reals);
  const Value capped = where(x > 0, 1, stopGradient(x));
  return kindOf(x.dtype()) == DTypeKind::Unsigned ? capped : where(x < 0, -1, capped);
}

Value copysign(const Value& x, const Value& y) {
  const Pair operands(x, y, true);
  const Value magnitude = abs(operands[0]);
  return where(signbit(operands[1]), -magnitude, magnitude);
}

}  // namespace treejit::ops

namespace treejit {

using namespace ops;

Value operator+(const Value& x, const Value& y) {
  const Pair operands(x, y);
  return operands.dtype() == DType::Bool ? x | y : make(addPrimitive, operands);
}

Value operator-(const Value& x, const Value& y) { return make(subPrimitive, Pair(x, y)); }

Value operator*(const Value& x, const Value& y) {
  const Pair operands(x, y);
  checkDType(operands.dtype(), bools | numbers);
  if (operands.dtype() == DType::Bool) return x & y;
  if (constantOf(operands[0]) == 1) return operands[1];
  return constantOf(operands[1]) == 1 ? operands[0] : make(mulPrimitive, operands);
}

Value operator/(const Value& x, const Value& y) {
  const Pair operands(x, y, true);
  const std::optional<double> reciprocal = exactReciprocal(operands[1]);
  return reciprocal ? operands[0] * *reciprocal : make(divPrimitive, operands);
}

Value operator-(const Value& x) {
  return x.node().primitive == &negPrimitive ? x.operand(0) : make(negPrimitive, x);
}

Value operator+(const Value& x, double y) { return x + weakLike(x, y); }
Value operator+(double x, const Value& y) { return y + x; }
Value operator-(const Value& x, double y) { return x - weakLike(x, y); }
Value operator-(double x, const Value& y) { return weakLike(y, x) - y; }
Value operator*(const Value& x, double y) { return x * weakLike(x, y); }
Value operator*(double x, const Value& y) { return y * x; }
Value operator/(const Value& x, double y) { return x / weakLike(x, y); }
Value operator/(double x, const Value& y) { return weakLike(y, x) / y; }

}  // namespace treejit
