// Powers and roots.
#include <cmath>
#include <limits>

#include "ops/families.h"

namespace treejit::ops {
namespace {

Value expandRoot(const Node&, std::span<const Value> operands) {
  const Value re = real(operands[0]);
  const Value im = imag(operands[0]);
  const Value larger = sqrt(abs(re) * 0.5 + hypot(re, im) * 0.5);
  const Value smaller = where(equal(im, 0), 0, where(isinf(im), larger, abs(im) / (larger * 2)));
  return complex(where(re < 0, smaller, larger), copysign(where(re < 0, larger, smaller), im));
}

const Primitive sqrtPrimitive{
    .name = "sqrt",
    .infer = sameType<1, inexacts>,
    .pullback = [](const Value& y, const Value& cotangent,
                   size_t) { return cotangent * (0.5 / y); },
    .expand = expandRoot,
    .scalar = applyOpcode,
    .opcode = Opcode::Sqrt,
    .cost = 4,
};

const Primitive powPrimitive{
    .name = "pow",
    .infer = sameType<2, floats>,
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          const Value base = y.operand(0);
          const Value exponent = y.operand(1);
          if (operand == 1) return cotangent * (y * log(where(equal(base, 0), 1, base)));
          const std::optional<double> known = constantOf(exponent);
          // The slope of x^0 is 0 at x = 0 too.
          const Value lowered =
              known ? pow(base, *known - 1)
                    : pow(where(equal(exponent, 0) & equal(base, 0), 1, base), exponent - 1);
          return cotangent * (exponent * lowered);
        },
    .scalar = applyMath<math::Function::Pow>,
    .cost = 3 * mathCost,
};

const Primitive hypotPrimitive{
    .name = "hypot",
    .infer = sameType<2, floats>,
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          return cotangent / where(equal(y, 0), 1, y) * y.operand(operand);
        },
    .scalar = applyMath<math::Function::Hypot>,
    .cost = mathCost,
};

Value repeatedProduct(const Value& x, uint64_t count) {
  if (count <= 1) return count == 1 ? x : fullLike(x, 1);
  const Value even = square(repeatedProduct(x, count / 2));
  return count % 2 == 0 ? even : even * x;
}

Value integerPower(const Value& x, const Value& exponent) {
  Value power = fullLike(x, 1);
  Value factor = x;
  for (int bit = 0; bit < byteSize(x.dtype()) * 8; ++bit) {
    power = where((exponent >> bit) & weakLike(x, 1), power * factor, power);
    factor = square(factor);
  }
  return where((exponent < 0) & ~equal(abs(x), 1), 0, power);
}

constexpr Op rows[] = {
    /// x to the power y. An integer to a negative power truncates toward 0.
    {"pow", "x: Operand, y: Operand", binaryOp<pow>},
    /// x * x.
    {"square", "x: Operand", unaryOp<square>},
    /// The square root.
    {"sqrt", "x: Operand", unaryOp<sqrt>},
    /// The square root of x * x + y * y, without overflow on the way.
    {"hypot", "x: Operand, y: Operand", binaryOp<hypot>},
};

constexpr const Primitive* primitives[] = {&sqrtPrimitive, &powPrimitive, &hypotPrimitive};

}  // namespace

constinit const Family powerFamily{rows, primitives};

Value square(const Value& x) { return x * x; }
Value sqrt(const Value& x) { return makeInexact(sqrtPrimitive, x); }
Value hypot(const Value& x, const Value& y) { return make(hypotPrimitive, Pair(x, y, true)); }
Value pow(const Value& x, double y) { return pow(x, weakLike(x, y)); }

Value pow(const Value& x, const Value& y) {
  const Pair operands(x, y);
  const Value& base = operands[0];
  const DType dtype = operands.dtype();
  checkDType(dtype, numbers);
  const double known = constantOf(y).value_or(std::numeric_limits<double>::quiet_NaN());
  if (known == std::trunc(known)) {
    // Each product rounds once, so floats stay within 4 ULP from -2 to 5 only.
    const int lowest = isFloat(dtype) ? -2 : isComplex(dtype) ? -64 : 0;
    if (known >= lowest && known <= (isFloat(dtype) ? 5 : 64)) {
      return repeatedProduct(known < 0 ? 1 / base : base, static_cast<uint64_t>(std::abs(known)));
    }
  }
  if (isInteger(dtype)) return integerPower(base, operands[1]);
  if (isComplex(dtype)) {
    const Value isZero = equal(base, 0);
    return where(isZero, equal(y, 0), exp(y * log(where(isZero, 1, base))));
  }
  if (known != 0.5) return make(powPrimitive, operands);
  // Unlike sqrt, pow takes -0 to 0 and -Infinity to Infinity.
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return where(equal(base, -infinity), infinity, sqrt(base) + 0);
}

}  // namespace treejit::ops
