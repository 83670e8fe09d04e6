// Exponentials and logarithms.
#include <numbers>

#include "ops/families.h"

namespace treejit::ops {
namespace {

using math::Function;
using std::numbers::ln10;
using std::numbers::ln2;

constexpr Primitive expPrimitive = elementary<Function::Exp>(
    "exp", [](const Value& y, const Value& cotangent, size_t) { return cotangent * y; },
    [](const Node&, std::span<const Value> operands) {
      const Value radius = exp(real(operands[0]));
      const Value angle = imag(operands[0]);
      return complex(radius * cos(angle), where(equal(angle, 0), angle, radius * sin(angle)));
    });

constexpr Primitive expm1Primitive = elementary<Function::Expm1>(
    "expm1", [](const Value& y, const Value& cotangent, size_t) { return cotangent * (y + 1); });

constexpr Primitive logPrimitive = elementary<Function::Log>(
    "log", [](const Value& y, const Value& cotangent, size_t) { return cotangent / y.operand(0); },
    [](const Node&, std::span<const Value> operands) {
      const Value& z = operands[0];
      return complex(log(abs(z)), atan2(imag(z), real(z)));
    });

constexpr Primitive log1pPrimitive = elementary<Function::Log1p>(
    "log1p",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent / (y.operand(0) + 1); });

constexpr Primitive log2Primitive =
    elementary<Function::Log2>("log2", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / (y.operand(0) * ln2);
    });

constexpr Primitive log10Primitive =
    elementary<Function::Log10>("log10", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / (y.operand(0) * ln10);
    });

Value log2(const Value& x) {
  return isComplex(x.dtype()) ? log(x) / ln2 : makeInexact(log2Primitive, x);
}

Value log10(const Value& x) {
  return isComplex(x.dtype()) ? log(x) / ln10 : makeInexact(log10Primitive, x);
}

constexpr Op rows[] = {
    /// e to the power x.
    {"exp", "x: Operand", unaryOp<exp>},
    /// exp(x) - 1, accurate near 0.
    {"expm1", "x: Operand", unaryOp<expm1>},
    /// The natural logarithm.
    {"log", "x: Operand", unaryOp<log>},
    /// log(1 + x), accurate near 0.
    {"log1p", "x: Operand", unaryOp<log1p>},
    /// The logarithm to base 2.
    {"log2", "x: Operand", unaryOp<log2>},
    /// The logarithm to base 10.
    {"log10", "x: Operand", unaryOp<log10>},
    /// log(exp(x) + exp(y)), without overflow on the way.
    {"logaddexp", "x: Operand, y: Operand", binaryOp<logaddexp>},
};

constexpr const Primitive* primitives[] = {&expPrimitive,   &expm1Primitive, &logPrimitive,
                                           &log1pPrimitive, &log2Primitive,  &log10Primitive};

}  // namespace

constinit const Family exponentialFamily{rows, primitives};

Value exp(const Value& x) { return makeInexact(expPrimitive, x); }
Value log(const Value& x) { return makeInexact(logPrimitive, x); }

Value expm1(const Value& x) {
  if (!isComplex(x.dtype())) return makeInexact(expm1Primitive, x);
  const Value angle = imag(x);
  return complex(expm1(real(x)) * cos(angle) - 2 * square(sin(angle * 0.5)), imag(exp(x)));
}

Value log1p(const Value& x) {
  if (!isComplex(x.dtype())) return makeInexact(log1pPrimitive, x);
  const Value re = real(x);
  const Value im = imag(x);
  const Value far = log(complex(re + 1, im));
  const Value near = log1p(re * (re + 2) + square(im)) * 0.5;
  return complex(where(abs(x) < 0.5, near, real(far)), imag(far));
}

Value logaddexp(const Value& x, const Value& y) {
  const Pair operands(x, y, true);
  // Choosing one branch, even in a tie, keeps derivatives of every order right.
  const Value swaps = operands[0] < operands[1];
  const Value larger = where(swaps, operands[1], operands[0]);
  const Value smaller = where(swaps, operands[0], operands[1]);
  return larger + log1p(exp(where(equal(larger, smaller) & isinf(larger), 0, smaller - larger)));
}

}  // namespace treejit::ops
