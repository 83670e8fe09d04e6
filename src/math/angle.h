// Writes an angle as a count of quarter turns and a rest of at most about pi / 4, which keeps its
// relative accuracy however near the angle is to a multiple of pi / 2.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numbers>
#include <optional>

#include "math/coefficients.h"
#include "math/pieces.h"

namespace treejit::math {

template <class F>
struct Angle {
  F rest;
  // The two lowest bits count the quarter turns.
  F::Bits quarters;
};

// Where the products in `reduceAngle` stop being exact.
template <class F>
F::Mask isHugeAngle(F x) {
  return abs(x) > byWidth<F>(6400, 26'000'000);
}

template <class F>
Angle<F> reduceAngle(F x) {
  const Rounded<F> n = roundProduct(x, 2 * std::numbers::inv_pi, 0);
  return {subtractMultiple(x, n.integer, tables::halfPiParts), n.shifted.bits()};
}

// The digits of 1 / 2pi that matter for one angle, and that angle scaled to match them.
template <class F>
struct TurnDigits {
  static constexpr size_t count = 8;
  // The table starts with this many zeros, for the angles whose last bit is below 1.
  static constexpr int padding = 2;
  static int bitsEach() { return byWidth<F>(12, 26); }

  // An integer whose last bit is worth less than 2^bitsEach.
  F scaled;
  std::array<std::optional<F>, 48> digits;
};

// Earlier digits give whole turns. There are no tables in lanes, so a binary search slides the
// digits along; those past the end are never needed.
template <class F>
TurnDigits<F> turnDigitsFor(F x) {
  using Digits = TurnDigits<F>;
  const int bits = Digits::bitsEach();
  const auto table = entriesOf<F>(tables::turnDigits);
  Digits found{x, {}};
  std::copy(table.begin(), table.end(), found.digits.begin());
  for (size_t step = byWidth<F, size_t>(8, 32); step > 0; step /= 2) {
    const int shift = bits * static_cast<int>(step);
    const int least = fractionBits<F>() + shift - (bits * Digits::padding);
    const auto slides = abs(found.scaled) >= powerOfTwo(least);
    found.scaled = select(slides, found.scaled * powerOfTwo(-shift), found.scaled);
    for (size_t index = 0; index < step + Digits::count - 1 && index + step < table.size();
         ++index) {
      found.digits[index] = select(slides, *found.digits[index + step], *found.digits[index]);
    }
  }
  found.scaled = found.scaled * powerOfTwo(bits * Digits::padding);
  return found;
}

// Payne and Hanek's method, as a long multiplication whose columns are exact. A sum of columns
// that cancels is exact too. Infinity gives NaN.
template <class F>
Angle<F> reduceHugeAngle(F x) {
  const TurnDigits<F> turn = turnDigitsFor(x);
  const int bits = TurnDigits<F>::bitsEach();
  const Pair<F> factor = halves(turn.scaled);
  const F high = factor.high * powerOfTwo(-bits);
  const auto column = [&](size_t index) {
    const F sum = mulAdd(high, *turn.digits[index + 1], factor.low * *turn.digits[index]);
    return sum * powerOfTwo(-bits * static_cast<int>(index + 1));
  };
  const auto fraction = [](F turns) { return turns - roundEven(turns); };

  const F coarse = fraction(column(0)) + fraction(column(1));
  const Rounded<F> n = roundProduct(coarse + column(2), 4, 0);
  Pair<F> turns{mulAdd(n.integer, -0.25, coarse), 0};
  for (size_t index = 2; index + 1 < TurnDigits<F>::count; ++index) {
    const Pair<F> sum = orderedSum(turns.high, column(index));
    turns = {sum.high, turns.low + sum.low};
  }
  const auto twoPi = entriesOf<F>(tables::twoPiParts);
  const F leading = highHalf(turns.high);
  const F trailing = (turns.high - leading) + turns.low;
  const F small = mulAdd(trailing, 2 * std::numbers::pi, leading * twoPi[1]);
  return {mulAdd(leading, twoPi[0], small), n.shifted.bits()};
}

}  // namespace treejit::math
