// The error and gamma functions.
#include <numbers>

#include "ops/families.h"

namespace treejit::ops {
namespace {

using math::Function;
using std::numbers::pi;

Value erfSlope(const Value& x) { return exp(-square(x)) * (2 * std::numbers::inv_sqrtpi); }

constexpr Primitive erfPrimitive =
    elementary<Function::Erf>("erf", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent * erfSlope(y.operand(0));
    });

constexpr Primitive erfcPrimitive =
    elementary<Function::Erfc>("erfc", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent * -erfSlope(y.operand(0));
    });

constexpr Primitive erfinvPrimitive = elementary<Function::Erfinv>(
    "erfinv",
    [](const Value& y, const Value& cotangent, size_t) { return cotangent / erfSlope(y); });

// Made of ordinary ops, so that it has derivatives of every order: reflection moves x above 1/2,
// and the recurrence on to where the asymptotic series holds.
Value trigamma(const Value& x) {
  constexpr int steps = 14;
  constexpr double bernoulli[] = {7.0 / 6,  -691.0 / 2730, 5.0 / 66, -1.0 / 30,
                                  1.0 / 42, -1.0 / 30,     1.0 / 6};
  const Value reflects = x < 0.5;
  const Value start = where(reflects, 1 - x, x);
  const Value inverse = 1 / (start + steps);
  Value series = fullLike(x, 0);
  for (const double term : bernoulli) series = (series + term) * square(inverse);
  Value total = (series + inverse * 0.5 + 1) * inverse;
  for (int step = steps; step-- > 0;) total = total + pow(start + step, -2);
  const Value pole = square(pi / sin(where(reflects, x - round(x), 0.5) * pi));
  return where(reflects, pole - total, total);
}

constexpr Primitive digammaPrimitive =
    elementary<Function::Digamma>("digamma", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent * trigamma(y.operand(0));
    });

Value digamma(const Value& x) { return makeInexact(digammaPrimitive, x); }

constexpr Primitive lgammaPrimitive =
    elementary<Function::Lgamma>("lgamma", [](const Value& y, const Value& cotangent, size_t) {
      return cotangent * digamma(y.operand(0));
    });

Value lgamma(const Value& x) { return makeInexact(lgammaPrimitive, x); }

constexpr Op rows[] = {
    /// The error function.
    {"erf", "x: Operand", unaryOp<erf>},
    /// 1 - erf(x), accurate for large x.
    {"erfc", "x: Operand", unaryOp<erfc>},
    /// The inverse of `erf`.
    {"erfinv", "x: Operand", unaryOp<erfinv>},
    /// The logarithm of the gamma function's magnitude.
    {"lgamma", "x: Operand", unaryOp<lgamma>},
    /// The derivative of `lgamma`.
    {"digamma", "x: Operand", unaryOp<digamma>},
};

constexpr const Primitive* primitives[] = {&erfPrimitive, &erfcPrimitive, &erfinvPrimitive,
                                           &digammaPrimitive, &lgammaPrimitive};

}  // namespace

constinit const Family specialFamily{rows, primitives};

Value erf(const Value& x) { return makeInexact(erfPrimitive, x); }
Value erfc(const Value& x) { return makeInexact(erfcPrimitive, x); }
Value erfinv(const Value& x) { return makeInexact(erfinvPrimitive, x); }

}  // namespace treejit::ops
