// lgamma and digamma. Negative arguments are reflected, so near the zeros that they have there
// only the absolute error is small.
#pragma once

#include <numbers>

#include "math/logarithm.h"
#include "math/trigonometric.h"

namespace treejit::math {

// The asymptotic series take over here. Below, recurrences lead to a polynomial.
constexpr int gammaSeriesStart = 8;

// pi * x, reduced exactly, up to whole half turns.
template <class F>
Angle<F> halfTurnsToAngle(F x) {
  const F fraction = x - roundEven(x);
  const Rounded<F> n = roundProduct(fraction, 2, 0);
  return {mulAdd(n.integer, -0.5, fraction) * std::numbers::pi, n.shifted.bits()};
}

template <class F>
F positiveLgamma(F a) {
  const F nearest = roundEven(a);
  const F t = a - nearest;
  // lgamma(1 + t) or lgamma(2 + t), each with its zero as a factor.
  const auto isLow = nearest < 2;
  const F base =
      t * select(isLow, polynomial(t, tables::lgammaAtOne), polynomial(t, tables::lgammaAtTwo));
  F product = 1;
  for (int step = 2; step < gammaSeriesStart; ++step) {
    product = product * select(nearest > step, t + step, 1);
  }
  const auto isSmall = nearest == 0;
  const auto isLarge = a >= gammaSeriesStart;
  const F logarithm = log(select(isSmall | isLarge, a, product));
  const F inverse = 1 / a;
  const F series = mulAdd(inverse, polynomial(inverse * inverse, tables::stirling),
                          0.41893853320467274);  // (log 2pi - 1) / 2
  const F large = mulAdd(a - 0.5, logarithm - 1, series);
  return select(isLarge, large, base + select(isSmall, -logarithm, logarithm));
}

template <class F>
F lgamma(F x) {
  const F a = abs(x);
  const F positive = positiveLgamma(a);
  const auto reflected = [&] {
    const F sine = abs(circularOf(halfTurnsToAngle(a), Circular::Sin));
    const F result = -logOfAny(a * sine * std::numbers::inv_pi, LogBase::E) - positive;
    // The product underflows for a tiny x, where lgamma is even.
    return select(a < 0x1p-60, positive, select(a == floor(a), infinity, result));
  };
  return selectRare(x < 0, reflected, positive);
}

template <class F>
F positiveDigamma(F a) {
  const F whole = floor(a);
  const F t = a - whole;
  // digamma(1 + t), with its zero as a factor.
  const F base =
      subtractMultiple(t, F(1), tables::digammaZeroParts) * polynomial(t - 0.5, tables::digamma);
  F sum = 0;
  for (int step = gammaSeriesStart - 2; step >= 1; --step) {
    sum = sum + select(whole > step, 1 / (t + step), 0);
  }
  const F inverse = 1 / a;
  const F series = mulAdd(inverse, polynomial(inverse * inverse, tables::digammaSeries), 0.5);
  const auto isLarge = a >= gammaSeriesStart;
  const F large = log(select(isLarge, a, 1)) - inverse * series;
  return select(isLarge, large, base + select(a < 1, -inverse, sum));
}

template <class F>
F digamma(F x) {
  const F positive = positiveDigamma(select(x < 0, 1 - x, x));
  const auto reflected = [&] {
    const F result = positive - std::numbers::pi / circularOf(halfTurnsToAngle(x), Circular::Tan);
    return select(x == floor(x), notANumber, select(x > -0x1p-60, -1 / x, result));
  };
  return selectRare(x < 0, reflected, positive);
}

}  // namespace treejit::math
