// The logarithms, and the inverse hyperbolic functions that are made of them. Each writes its
// argument as m * 2^k, with m within a factor of sqrt 2 of 1.
#pragma once

#include <numbers>

#include "math/coefficients.h"
#include "math/pieces.h"

namespace treejit::math {

constexpr double leastLogMantissa = std::numbers::sqrt2 / 2;

// log(1 + f), as 2 atanh(s / 2) with s = f / (1 + f / 2).
template <class F>
F reducedLog1p(F f) {
  const F s = f / mulAdd(f, 0.5, 1);
  const F square = s * s;
  return mulAdd(s * square, polynomial(square, tables::log), s);
}

enum class LogBase : uint8_t { E, Two, Ten };

template <class F>
F logOfParts(Scientific<F> x, LogBase base) {
  const F rest = reducedLog1p(x.mantissa - 1);
  if (base == LogBase::E) return mulAdd(x.exponent, std::numbers::ln2, rest);
  if (base == LogBase::Two) return mulAdd(rest, std::numbers::log2e, x.exponent);
  // Two parts make the powers of ten come out as integers.
  const auto parts = entriesOf<F>(tables::log10Of2Parts);
  return mulAdd(x.exponent, parts[0], mulAdd(x.exponent, parts[1], rest * std::numbers::log10e));
}

template <class F>
F logOfAny(F x, LogBase base) {
  const F finite = logOfParts(splitFinite(x, leastLogMantissa), base);
  const F positive = select(x < infinity, finite, x);
  return select(x > 0, positive, select(x == 0, -infinity, notANumber));
}

// True for all that splitNormal cannot split, and a few more.
template <class F>
F::Mask isExtreme(Scientific<F> x) {
  return abs(x.exponent) > exponentBias<F>() - 2;
}

template <class F>
F log(F x, LogBase base = LogBase::E) {
  const Scientific<F> parts = splitNormal(x, leastLogMantissa);
  return selectRare(isExtreme(parts), [&] { return logOfAny(x, base); }, logOfParts(parts, base));
}

template <class F>
F log1p(F x) {
  const F sum = x + 1;
  const Scientific<F> parts = splitNormal(sum, leastLogMantissa);
  // m - 1 is taken from x itself, as `sum` has lost digits. The order of terms keeps -0.
  const F scale = F(F(1).bits() + parts.mantissa.bits() - sum.bits());
  const F rest = reducedLog1p(x * scale - (1 - scale));
  return selectRare(
      isExtreme(parts), [&] { return logOfAny(sum, LogBase::E); },
      rest - (0 - parts.exponent) * std::numbers::ln2);
}

// Past this, x^2 + 1 rounds to x^2, and both asinh and acosh are log x + ln 2.
template <class F>
F::Mask dwarfsOne(F x) {
  return x > 0x1p30;
}

template <class F>
F asinh(F x) {
  const F a = abs(x);
  const F square = a * a;
  const F excess = a + square / (1 + sqrt(square + 1));
  const auto isLarge = dwarfsOne(a);
  const F result = log1p(select(isLarge, a - 1, excess)) + select(isLarge, std::numbers::ln2, 0);
  return flipSign(result, signOf(x));
}

template <class F>
F acosh(F x) {
  const F t = select(x < 1, notANumber, x - 1);
  const F excess = t + sqrt(mulAdd(t, t, t + t));
  const auto isLarge = dwarfsOne(x);
  return log1p(select(isLarge, t, excess)) + select(isLarge, std::numbers::ln2, 0);
}

template <class F>
F atanh(F x) {
  const F a = abs(x);
  const F twice = a + a;
  // 2a / (1 - a), with its leading term exact.
  const F excess = mulAdd(twice, a / (1 - a), twice);
  return flipSign(0.5 * log1p(select(a > 1, notANumber, excess)), signOf(x));
}

// log x for a positive finite x, good to about ten more bits than the format has. The high part
// is a `highHalf`. With s = (m - 1) / (m + 1), log m is 2/3 * s * (3 + s^2 + a small rest).
template <class F>
Pair<F> preciseLog(F x) {
  const auto [m, k] = splitFinite(x, leastLogMantissa);
  const F above = m + 1;
  const F s = (m - 1) / above;
  const F sHigh = highHalf(s);
  const F aboveHigh = highHalf(above);
  const F sLow = ((m - 1) - sHigh * aboveHigh - sHigh * (m - (aboveHigh - 1))) / above;

  const F square = s * s;
  const F squareHigh = sHigh * sHigh;
  const F rest =
      mulAdd(square * square, polynomial(square, tables::preciseLog), sLow * (sHigh + s));
  const F seriesHigh = highHalf(3 + squareHigh + rest);
  const F seriesLow = rest - ((seriesHigh - 3) - squareHigh);

  const F leading = sHigh * seriesHigh;
  const F trailing = mulAdd(sLow, seriesHigh, seriesLow * s);
  const F productHigh = highHalf(leading + trailing);
  const F productLow = trailing - (productHigh - leading);

  const auto twoThirds = entriesOf<F>(tables::twoThirdsParts);
  const auto ln2 = entriesOf<F>(tables::ln2Parts);
  const F octaves = k * ln2[0];
  const F head = productHigh * twoThirds[0];
  const F tail = mulAdd(k, ln2[1], mulAdd(productHigh, twoThirds[1], productLow * (2.0 / 3)));
  const F high = highHalf(octaves + (head + tail));
  return {high, tail - ((high - octaves) - head)};
}

}  // namespace treejit::math
