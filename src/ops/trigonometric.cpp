// Circular and hyperbolic functions. The complex inverses use Kahan's forms, which keep the sign
// of a zero on each branch cut.
#include "ops/families.h"

namespace treejit::ops {
namespace {

using math::Function;

// 1 - x * x, without cancellation near 1.
Value complement(const Value& x) { return (1 - x) * (1 + x); }

constexpr Primitive sinPrimitive = elementary<Function::Sin>(
    "sin",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent * cos(y.operand(0)); },
    [](const Node&, std::span<const Value> operands) {
      const Value re = real(operands[0]);
      const Value im = imag(operands[0]);
      return complex(sin(re) * cosh(im), cos(re) * sinh(im));
    });

constexpr Primitive cosPrimitive = elementary<Function::Cos>(
    "cos",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent * -sin(y.operand(0)); },
    [](const Node&, std::span<const Value> operands) {
      const Value re = real(operands[0]);
      const Value im = imag(operands[0]);
      return complex(cos(re) * cosh(im), -sin(re) * sinh(im));
    });

constexpr Primitive tanPrimitive = elementary<Function::Tan>(
    "tan", [](const Value& y, const Value& cotangent, size_t) { return cotangent * (1 + y * y); });

constexpr Primitive asinPrimitive =
    elementary<Function::Asin>("asin", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / sqrt(complement(y.operand(0)));
    });

constexpr Primitive acosPrimitive =
    elementary<Function::Acos>("acos", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / -sqrt(complement(y.operand(0)));
    });

constexpr Primitive atanPrimitive =
    elementary<Function::Atan>("atan", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / (1 + square(y.operand(0)));
    });

const Primitive atan2Primitive{
    .name = "atan2",
    .infer = sameType<2, floats>,
    .pullback =
        [](const Value& angle, const Value& cotangent, size_t operand) {
          const Value y = angle.operand(0);
          const Value x = angle.operand(1);
          return cotangent / (x * x + y * y) * (operand == 0 ? x : -y);
        },
    .scalar = applyMath<Function::Atan2>,
    .cost = mathCost,
};

constexpr Primitive sinhPrimitive = elementary<Function::Sinh>(
    "sinh",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent * cosh(y.operand(0)); });

constexpr Primitive coshPrimitive = elementary<Function::Cosh>(
    "cosh",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent * sinh(y.operand(0)); });

constexpr Primitive tanhPrimitive = elementary<Function::Tanh>(
    "tanh",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent * complement(y); },
    [](const Node&, std::span<const Value> operands) {
      const Value re = real(operands[0]);
      const Value level = tanh(re);
      const Value slope = tan(imag(operands[0]));
      const Value scale = 1 + square(level * slope);
      return complex(level * (1 + square(slope)) / scale, slope / square(cosh(re)) / scale);
    });

constexpr Primitive asinhPrimitive =
    elementary<Function::Asinh>("asinh", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / hypot(y.operand(0), weakLike(y, 1));
    });

constexpr Primitive acoshPrimitive =
    elementary<Function::Acosh>("acosh", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / sqrt(-complement(y.operand(0)));
    });

constexpr Primitive atanhPrimitive =
    elementary<Function::Atanh>("atanh", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent / complement(y.operand(0));
    });

// sqrt(z + shift), where the sum keeps an imaginary part of -0.
Value rootNear(const Value& z, double shift) { return sqrt(complex(real(z) + shift, imag(z))); }

Value asin(const Value& x) {
  if (!isComplex(x.dtype())) return makeInexact(asinPrimitive, x);
  const Value below = rootNear(-x, 1);
  const Value above = rootNear(x, 1);
  return complex(atan2(real(x), real(below * above)), asinh(imag(conj(below) * above)));
}

Value acos(const Value& x) {
  if (!isComplex(x.dtype())) return makeInexact(acosPrimitive, x);
  const Value below = rootNear(-x, 1);
  const Value above = rootNear(x, 1);
  return complex(2 * atan2(real(below), real(above)), asinh(imag(conj(above) * below)));
}

Value acosh(const Value& x) {
  if (!isComplex(x.dtype())) return makeInexact(acoshPrimitive, x);
  const Value below = rootNear(x, -1);
  const Value above = rootNear(x, 1);
  return complex(asinh(real(conj(below) * above)), 2 * atan2(imag(below), real(above)));
}

Value atanh(const Value& x) {
  return isComplex(x.dtype()) ? (log1p(x) - log1p(-x)) * 0.5 : makeInexact(atanhPrimitive, x);
}

Value atan(const Value& x) {
  return isComplex(x.dtype()) ? overI(atanh(timesI(x))) : makeInexact(atanPrimitive, x);
}

constexpr Op rows[] = {
    /// The sine.
    {"sin", "x: Operand", unaryOp<sin>},
    /// The cosine.
    {"cos", "x: Operand", unaryOp<cos>},
    /// The tangent.
    {"tan", "x: Operand", unaryOp<tan>},
    /// The inverse sine.
    {"asin", "x: Operand", unaryOp<asin>},
    /// The inverse cosine.
    {"acos", "x: Operand", unaryOp<acos>},
    /// The inverse tangent.
    {"atan", "x: Operand", unaryOp<atan>},
    /// The angle of the point (x, y), from -π to π.
    {"atan2", "y: Operand, x: Operand", binaryOp<atan2>},
    /// The hyperbolic sine.
    {"sinh", "x: Operand", unaryOp<sinh>},
    /// The hyperbolic cosine.
    {"cosh", "x: Operand", unaryOp<cosh>},
    /// The hyperbolic tangent.
    {"tanh", "x: Operand", unaryOp<tanh>},
    /// The inverse hyperbolic sine.
    {"asinh", "x: Operand", unaryOp<asinh>},
    /// The inverse hyperbolic cosine.
    {"acosh", "x: Operand", unaryOp<acosh>},
    /// The inverse hyperbolic tangent.
    {"atanh", "x: Operand", unaryOp<atanh>},
};

constexpr const Primitive* primitives[] = {
    &sinPrimitive,   &cosPrimitive,   &tanPrimitive,   &asinPrimitive, &acosPrimitive,
    &atanPrimitive,  &atan2Primitive, &sinhPrimitive,  &coshPrimitive, &tanhPrimitive,
    &asinhPrimitive, &acoshPrimitive, &atanhPrimitive,
};

}  // namespace

constinit const Family trigonometricFamily{rows, primitives};

Value sin(const Value& x) { return makeInexact(sinPrimitive, x); }
Value cos(const Value& x) { return makeInexact(cosPrimitive, x); }
Value tanh(const Value& x) { return makeInexact(tanhPrimitive, x); }
Value atan2(const Value& y, const Value& x) { return make(atan2Primitive, Pair(y, x, true)); }

Value tan(const Value& x) {
  return isComplex(x.dtype()) ? overI(tanh(timesI(x))) : makeInexact(tanPrimitive, x);
}

Value sinh(const Value& x) {
  return isComplex(x.dtype()) ? overI(sin(timesI(x))) : makeInexact(sinhPrimitive, x);
}

Value cosh(const Value& x) {
  return isComplex(x.dtype()) ? cos(timesI(x)) : makeInexact(coshPrimitive, x);
}

Value asinh(const Value& x) {
  return isComplex(x.dtype()) ? overI(asin(timesI(x))) : makeInexact(asinhPrimitive, x);
}

}  // namespace treejit::ops
