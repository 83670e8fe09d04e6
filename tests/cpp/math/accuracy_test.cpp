// Sweeps every function in both widths, fused and unfused, against long double.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "math/evaluate.h"
#include "math/scalar_policy.h"
#include "support/exact_math.h"

namespace treejit::test {
namespace {

using math::Function;

template <class Policy, class Number = Policy::Float>
Number compute(Function function, Number x, Number y = 0) {
  return math::evaluate<math::Real<Policy>>(function, x, y).value();
}

// Where only the absolute error is small, it is measured against this magnitude.
long double magnitudeFloor(Function function, long double x) {
  if (function == Function::Lgamma && x < 0) return 4 * (1 + exactMath(function, 3 - x, 0));
  if (function == Function::Digamma && x < 0) return 4 * exactMath(function, 3 - x, 0);
  // The oracle itself is no better than this beside digamma's zero.
  return function == Function::Digamma ? 0x1p-5 : 0;
}

// A wrong NaN, infinity or sign of zero counts as infinitely far.
template <class Number>
double ulpsBetween(Number actual, long double exact, long double least) {
  using Limits = std::numeric_limits<Number>;
  const auto nearest = static_cast<Number>(exact);
  if (std::isnan(exact) || std::isnan(actual)) {
    return std::isnan(exact) && std::isnan(actual) ? 0 : math::infinity;
  }
  if (std::isinf(exact) || exact == 0 || (std::isinf(actual) && std::isinf(nearest))) {
    const bool isSame = actual == nearest && std::signbit(actual) == std::signbit(nearest);
    return isSame ? 0 : math::infinity;
  }
  const long double beyond = std::ldexp(std::copysign(1.0L, actual), Limits::max_exponent);
  const int exponent = std::ilogb(std::max({std::abs(exact), least, 1.0L * Limits::min()}));
  const long double error = std::abs((std::isinf(actual) ? beyond : actual) - exact);
  return static_cast<double>(std::ldexp(error, Limits::digits - 1 - exponent));
}

template <class Number>
std::vector<Number> landmarks() {
  using Limits = std::numeric_limits<Number>;
  std::vector<Number> values{0,
                             0.5,
                             1,
                             2,
                             2.5,
                             3,
                             Limits::denorm_min(),
                             Limits::min(),
                             Limits::max(),
                             Limits::infinity(),
                             Limits::quiet_NaN(),
                             1 - (Limits::epsilon() / 2),
                             (1 / Limits::epsilon()) + 1};
  for (const Number value : std::vector(values)) values.push_back(-value);
  return values;
}

// Draws from all bit patterns, from ordinary sizes, and from where formulas change or cancel.
template <class Policy, class Number = Policy::Float>
Number draw(std::mt19937_64& random) {
  using Limits = std::numeric_limits<Number>;
  const auto uniform = [&] { return std::ldexp(static_cast<double>(random() >> 11U), -53); };
  const auto upTo = [&](int count) { return static_cast<int>(random() % count); };
  const double sign = upTo(2) == 0 ? 1 : -1;
  const double nudge = std::ldexp(uniform() - 0.5, -upTo(Limits::digits));
  const auto magnitude = [&]() -> double {
    switch (upTo(10)) {
      case 0:
      case 1: return Policy::fromBits(Policy::word(random()));
      case 2: return std::ldexp(uniform(), upTo(60) - 30);
      case 3: return uniform() * 1.06 * std::log(Limits::max());
      case 4: return std::floor(std::ldexp(uniform(), upTo(30))) * std::numbers::pi / 2;
      case 5: return 1 + nudge;
      case 6: return (upTo(20) * 0.5) + nudge;
      case 7: return std::ldexp(uniform(), Limits::min_exponent - upTo(Limits::digits));
      default: return std::ldexp(uniform(), upTo(6));
    }
  };
  return static_cast<Number>(sign * magnitude());
}

struct Worst {
  double ulps = 0;
  double x = 0;
  double y = 0;
};

template <class Policy, class Number = Policy::Float>
Worst sweep(Function function, int samples) {
  Worst worst;
  const auto check = [&](Number x, Number y) {
    const double ulps = ulpsBetween(compute<Policy>(function, x, y), exactMath(function, x, y),
                                    magnitudeFloor(function, x));
    if (ulps > worst.ulps) worst = {ulps, x, y};
  };
  const bool isBinary = math::operandCount(function) == 2;
  for (const Number x : landmarks<Number>()) {
    for (const Number y : isBinary ? landmarks<Number>() : std::vector<Number>{0}) check(x, y);
  }
  // The float32 and the float64 nearest to a multiple of pi / 2, and the nearest small ones.
  for (const double x :
       {16367173 * 0x1p72, 6381956970095103 * 0x1p797, 252.89820861816406, 45.553093477052}) {
    check(static_cast<Number>(x), 1);
  }
  std::mt19937_64 random(static_cast<unsigned>(function));
  for (int sample = 0; sample < samples; ++sample) {
    const Number x = draw<Policy>(random);
    const Number y = draw<Policy>(random);
    // Half of the powers aim at a result of e^y, however near the base is to 1.
    const bool aims = function == Function::Pow && sample % 2 == 0;
    check(aims ? std::abs(x) : x, aims ? y / std::log(std::abs(x)) : y);
    // Quotients that are whole, but for the rounding of this product.
    if (function == Function::FloorDivide) check(std::round(x) * y, y);
  }
  return worst;
}

template <class Visit>
void forEachPolicy(Visit visit) {
  visit(ScalarPolicy<float, true>(), "float32 fused");
  visit(ScalarPolicy<float, false>(), "float32 unfused");
  visit(ScalarPolicy<double, true>(), "float64 fused");
  visit(ScalarPolicy<double, false>(), "float64 unfused");
}

void checkAll(int samples, bool reports) {
  for (int number = 0; number < math::functionCount; ++number) {
    const auto function = static_cast<Function>(number);
    const std::string_view name = math::functionName(function);
    forEachPolicy([&]<class Policy>(Policy, const char* variant) {
      const Worst worst = sweep<Policy>(function, samples);
      if (reports) {
        std::printf("%-8s %-16s %5.2f ULP at %.17g, %.17g\n", std::string(name).c_str(), variant,
                    worst.ulps, worst.x, worst.y);
      }
      CAPTURE(name, variant, worst.x, worst.y);
      CHECK(worst.ulps <= (function == Function::Fmod ? 0 : 4));
    });
  }
}

}  // namespace

TEST_CASE("elementary functions are within 4 ULP") { checkAll(1000, false); }

// For an optimised build, after a change to math/.
TEST_CASE("a long sweep reports each function's worst error", "[.sweep]") {
  checkAll(1'000'000, true);
}

TEST_CASE("results that people know by heart are exact") {
  forEachPolicy([]<class Policy>(Policy, const char* variant) {
    using Number = Policy::Float;
    CAPTURE(variant);
    const auto at = [](Function function, double x, double y = 0) {
      return compute<Policy>(function, static_cast<Number>(x), static_cast<Number>(y));
    };
    for (const Function function : {Function::Exp, Function::Cos, Function::Cosh, Function::Erfc}) {
      CHECK(at(function, 0) == 1);
    }
    if (Policy::isDouble()) CHECK(at(Function::Exp, 1) == std::numbers::e_v<Number>);
    CHECK(at(Function::Sin, std::numbers::pi / 2) == 1);
    CHECK(at(Function::Acos, -1) == std::numbers::pi_v<Number>);
    CHECK(at(Function::Atan2, 1, 1) == std::numbers::pi_v<Number> / 4);
    CHECK(at(Function::Tanh, 30) == 1);
    CHECK(at(Function::Erf, 30) == 1);
    CHECK(at(Function::Hypot, 3, 4) == 5);
    for (int power = 0; power <= 10; ++power) {
      CHECK(at(Function::Log10, std::pow(10, power)) == static_cast<Number>(power));
      CHECK(at(Function::Log2, std::pow(2, -power)) == static_cast<Number>(-power));
    }
    int wrong = 0;
    for (int base = 2; base <= 200; ++base) {
      for (int power = 1; std::pow(base, power) < 0x1p24; ++power) {
        wrong += at(Function::Pow, -base, power) == std::pow(-base, power) ? 0 : 1;
      }
      wrong += at(Function::Pow, base * base, 0.5) == static_cast<Number>(base) ? 0 : 1;
    }
    CHECK(wrong == 0);
  });
}

}  // namespace treejit::test
