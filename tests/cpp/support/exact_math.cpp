#include "support/exact_math.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace treejit::test {
namespace {

using Exact = long double;
constexpr Exact pi = std::numbers::pi_v<Exact>;
constexpr Exact notANumber = std::numeric_limits<Exact>::quiet_NaN();

// Newton's method, on the logarithm of erfc where erf has run out of digits.
Exact inverseErf(Exact x) {
  const Exact a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x / 0.0L : notANumber;
  Exact root = a < 0.5L ? a : std::sqrt(-std::log(1 - a));
  for (int step = 0; step < 8; ++step) {
    const Exact slope = 2 * std::exp(-root * root) / std::sqrt(pi);
    const Exact tail = std::erfc(root);
    root -= (a < 0.5L ? std::erf(root) - a : std::log((1 - a) / tail) * tail) / slope;
  }
  return std::copysign(root, x);
}

Exact floorQuotient(Exact x, Exact y) {
  if (y == 0) return x / y;
  const Exact rest = std::fmod(x, y);
  const bool overshoots = rest != 0 && (rest < 0) != (y < 0);
  return std::copysign(std::round((x - rest) / y) - (overshoots ? 1 : 0), x / y);
}

Exact digamma(Exact x) {
  if (x < 0) {
    if (x == std::floor(x)) return notANumber;
    return digamma(1 - x) - (pi / std::tan(pi * (x - std::round(x))));
  }
  constexpr int shift = 64;
  const Exact far = x + shift;
  const Exact z = 1 / (far * far);
  Exact sum = std::log(far) - (0.5L / far) -
              (z * (1.0L / 12 - z * (1.0L / 120 - z * (1.0L / 252 - z * (1.0L / 240 - z / 132)))));
  for (int step = shift - 1; step > 0; --step) sum -= 1 / (x + step);
  return sum - (1 / x);
}

}  // namespace

Exact exactMath(math::Function function, Exact x, Exact y) {
  using enum math::Function;
  switch (function) {
    case Exp: return std::exp(x);
    case Expm1: return std::expm1(x);
    case Log: return std::log(x);
    case Log1p: return std::log1p(x);
    case Log2: return std::log2(x);
    case Log10: return std::log10(x);
    case Sin: return std::sin(x);
    case Cos: return std::cos(x);
    case Tan: return std::tan(x);
    case Asin: return std::asin(x);
    case Acos: return std::acos(x);
    case Atan: return std::atan(x);
    case Sinh: return std::sinh(x);
    case Cosh: return std::cosh(x);
    case Tanh: return std::tanh(x);
    case Asinh: return std::asinh(x);
    case Acosh: return std::acosh(x);
    case Atanh: return std::atanh(x);
    case Erf: return std::erf(x);
    case Erfc: return std::erfc(x);
    case Erfinv: return inverseErf(x);
    case Lgamma: return std::lgamma(x);  // NOLINT(concurrency-mt-unsafe)
    case Digamma: return digamma(x);
    case Pow: return std::pow(x, y);
    case Fmod: return std::fmod(x, y);
    case Atan2: return std::atan2(x, y);
    case Hypot: return std::hypot(x, y);
    case FloorDivide: return floorQuotient(x, y);
  }
  return notANumber;
}

}  // namespace treejit::test
