// pow and hypot, with the special cases of C.
#pragma once

#include "math/exponential.h"
#include "math/logarithm.h"

namespace treejit::math {

// For a base that is not positive and finite, or a result that is not a normal number.
// `power` is |x|^y where that is finite and not 0.
template <class F>
F unusualPow(F x, F y, F logHigh, Scaled<F> power) {
  const F a = abs(x);
  const auto isFinite = a < infinity;
  const F logOfResult = y * select(a == 0, -infinity, select(isFinite, logHigh, a));
  const F far = scaleFar(power.value, power.shifted, logOfResult);
  const F magnitude = select((a == 1) | (y == 0), 1, select(a >= 0, far, a));

  const auto isFraction = trunc(y) != y;
  const F half = y * 0.5;
  const auto isOdd = (!isFraction) & (trunc(half) != half);
  const F result = select(isOdd, flipSign(magnitude, signOf(x)), magnitude);
  return select((x < 0) & isFinite & isFraction, notANumber, result);
}

template <class F>
F pow(F x, F y) {
  const Pair<F> logarithm = preciseLog(abs(x));
  const F yHigh = highHalf(y);
  const F high = yHigh * logarithm.high;
  const Scaled<F> power =
      preciseExp<F>({high, mulAdd(y - yHigh, logarithm.high, y * logarithm.low)});
  // The margin covers what `high` lacks.
  const auto isUsual = (abs(high) < plainExpLimit<F>() - 1) & (x > 0) & (x < infinity);
  return selectRare(
      !isUsual, [&] { return unusualPow(x, y, logarithm.high, power); },
      power.value * powerFromShifted(power.shifted));
}

template <class F>
F hypot(F x, F y) {
  const auto length = [](F a, F b) { return sqrt(a * a + b * b); };
  const double bound = byWidth<F>(0x1p50, 0x1p480);
  const F plain = length(x, y);
  const auto scaled = [&] {
    const double step = byWidth<F>(0x1p90, 0x1p600);
    const F scale = select(plain < 1, step, 1 / step);
    const auto isInfinite = (abs(x) == infinity) | (abs(y) == infinity);
    return select(isInfinite, infinity, length(x * scale, y * scale) / scale);
  };
  return selectRare(!((plain > 1 / bound) & (plain < bound)), scaled, plain);
}

}  // namespace treejit::math
