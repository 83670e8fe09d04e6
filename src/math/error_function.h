// erf, erfc and erfinv.
#pragma once

#include "math/exponential.h"
#include "math/logarithm.h"

namespace treejit::math {

// For |x| <= 1.
template <class F>
F smallErf(F x) {
  return mulAdd(x, polynomial(x * x, tables::erfSmall), x);
}

template <class F>
F erf(F x) {
  // From the bound on, the result rounds to 1.
  const F a = lesser(abs(x), byWidth<F>(4, 6));
  // The polynomial is log(erfc a) + a^2.
  const F exponent = polynomial(a - byWidth<F>(1.5, 2.5), tables::erfLarge) - a * a;
  const Rounded<F> n = octavesIn(exponent);
  const F r = mulAdd(n.integer, -std::numbers::ln2, exponent);
  const F large = 1 - (reducedExpm1(r) + 1) * powerFromShifted(n.shifted);
  return flipSign(select(a < 1, smallErf(a), large), signOf(x));
}

// From 1/2 on, erfc a is e^(-a^2) * (1 + P(t)) / (1 + 2a), where t = (a - 2) / (a + 2).
template <class F>
F erfc(F x) {
  const F a = lesser(abs(x), byWidth<F>(10.25, 27.375));
  const F high = highHalf(a);
  const Scaled<F> bell = preciseExp<F>({-high * high, (high - a) * (high + a)});
  const F excess = polynomial((a - 2) / (a + 2), tables::erfc);
  const F ratio = mulAdd(bell.value, excess, bell.value) / mulAdd(a, 2, 1);
  const F tail = ratio * powerFromShifted(bell.shifted + 64) * 0x1p-64;
  return select(a < 0.5, 1 - smallErf(x), select(x < 0, 2 - tail, tail));
}

// After Giles: erfinv(x) / x is smooth in w = -log(1 - x^2), and for large w in its root.
template <class F>
F erfinv(F x) {
  const F a = abs(x);
  const F rest = (1 - a) * (1 + a);
  const F w = -logOfParts(splitNormal(rest, leastLogMantissa), LogBase::E);
  const auto tails = [&] {
    const F root = sqrt(w);
    F ratio = polynomial(root - 3.25, tables::erfinvTail);
    if (F::isDouble()) ratio = select(w < 16, ratio, polynomial(root - 5, tables::erfinvFar));
    return select(a < 1, ratio, select(a == 1, infinity, notANumber));
  };
  const F central = polynomial(w - 2.5, tables::erfinvCentre);
  return x * selectRare(rest < 0x1p-9, tails, central);
}

}  // namespace treejit::math
