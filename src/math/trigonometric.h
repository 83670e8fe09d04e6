// sin, cos, tan and their inverses.
#pragma once

#include <numbers>

#include "math/angle.h"

namespace treejit::math {

// Exchanges two values where the count of quarter turns is odd.
template <class F>
Pair<F> swapIfOdd(F first, F second, typename F::Bits quarters) {
  using Bits = F::Bits;
  const Bits isOdd = Bits::of(0) - (quarters & Bits::of(1));
  const Bits difference = (first.bits() ^ second.bits()) & isOdd;
  return {F(first.bits() ^ difference), F(second.bits() ^ difference)};
}

enum class Circular : uint8_t { Sin, Cos, Tan };

// The sine and cosine of one angle differ only in their last steps, so a kernel that needs both
// pays little more than for one.
template <class F>
F circularOf(Angle<F> angle, Circular function) {
  const F r = angle.rest;
  const F square = r * r;
  const auto oddSign = [&] { return angle.quarters << signPosition<F>(); };
  if (function == Circular::Tan) {
    const F rOverTan = mulAdd(polynomial(square, tables::cot), square, 1);
    const auto [above, below] = swapIfOdd(r, rOverTan, angle.quarters);
    return flipSign(above / below, oddSign());
  }
  const F sine = r * mulAdd(polynomial(square, tables::sin), square, 1);
  const F cosine = mulAdd(polynomial(square, tables::cos), square, 1);
  const auto [forSine, forCosine] = swapIfOdd(sine, cosine, angle.quarters);
  const auto halfTurnSign = (angle.quarters >> 1) << signPosition<F>();
  return function == Circular::Sin ? flipSign(forSine, halfTurnSign)
                                   : flipSign(forCosine, halfTurnSign ^ oddSign());
}

template <class F>
F circular(F x, Circular function) {
  return selectRare(
      isHugeAngle(x), [&] { return circularOf(reduceHugeAngle(x), function); },
      circularOf(reduceAngle(x), function));
}

// asin a up to 1/2, and acos(a) / 2 from there on.
template <class F>
F foldedAsin(F a) {
  const auto isFolded = a > 0.5;
  const F square = select(isFolded, mulAdd(a, -0.5, 0.5), a * a);
  const F root = select(isFolded, sqrt(square), a);
  return mulAdd(root * square, polynomial(square, tables::asin), root);
}

template <class F>
F asin(F x) {
  const F a = abs(x);
  const F folded = foldedAsin(a);
  return flipSign(select(a > 0.5, mulAdd(folded, -2, std::numbers::pi / 2), folded), signOf(x));
}

template <class F>
F acos(F x) {
  const F a = abs(x);
  const F folded = flipSign(foldedAsin(a), signOf(x));
  const F outer = mulAdd(folded, 2, select(x < 0, std::numbers::pi, 0));
  return select(a > 0.5, outer, std::numbers::pi / 2 - folded);
}

// The angle in the first quadrant whose tangent, or where it is steep cotangent, is t <= 1.
template <class F>
F angleOfSlope(F t, typename F::Mask isSteep) {
  const F square = t * t;
  const F angle = mulAdd(t * square, polynomial(square, tables::atan), t);
  return select(isSteep, std::numbers::pi / 2 - angle, angle);
}

template <class F>
F atan(F x) {
  const F a = abs(x);
  return flipSign(angleOfSlope(lesser(a, 1 / a), a > 1), signOf(x));
}

template <class F>
F atan2(F y, F x) {
  const F rise = abs(y);
  const F run = abs(x);
  // A NaN on either side reaches the quotient. Two zeros or two infinities must not.
  const F t = select(rise == run, select(rise == 0, 0, 1), lesser(rise, run) / greater(run, rise));
  const F angle = angleOfSlope(t, rise > run);
  const auto pointsLeft = flipSign(F(1), signOf(x)) < 0;
  return flipSign(select(pointsLeft, std::numbers::pi - angle, angle), signOf(y));
}

}  // namespace treejit::math
