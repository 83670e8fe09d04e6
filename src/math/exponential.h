// exp, expm1, sinh, cosh and tanh. Each writes x as n * ln 2 + r, with |r| <= ln 2 / 2.
#pragma once

#include <numbers>

#include "math/coefficients.h"
#include "math/pieces.h"

namespace treejit::math {

// Within this magnitude, e^x and 2^n are normal numbers.
template <class F>
double plainExpLimit() {
  return byWidth<F>(87, 708);
}

template <class F>
Rounded<F> octavesIn(F x) {
  return roundProduct(x, std::numbers::log2e, exponentBias<F>());
}

// value * 2^n, for the n that octavesIn(x) gave, where the result may overflow or be subnormal.
template <class F>
F scaleFar(F value, F shifted, F x) {
  const auto isNegative = x < 0;
  const F nearer = powerFromShifted(shifted + select(isNegative, 64, -64));
  const F scaled = value * nearer * select(isNegative, 0x1p-64, 0x1p64);
  return select(abs(x) > byWidth<F>(110, 750), select(isNegative, 0, infinity), scaled);
}

// e^r - 1, as r over the Bernoulli series, which needs half the terms of the plain one.
template <class F>
F reducedExpm1(F r) {
  const F square = r * r;
  return r / mulAdd(polynomial(square, tables::bernoulli), square, mulAdd(r, -0.5, 1));
}

// e^r. Unfused, Horner's rule is too long a chain, and pairs of terms repay one more product.
template <class F>
F reducedExp32(F r) {
  if (!F::lacksFusing()) return mulAdd(polynomial(r, tables::exp), r, 1);
  const auto& terms = tables::exp32;
  const F square = r * r;
  const F upper = mulAdd(mulAdd(r, terms[4], terms[3]), square, mulAdd(r, terms[2], terms[1]));
  return mulAdd(upper, square, mulAdd(r, terms[0], 1));
}

template <class F>
F exp(F x) {
  const Rounded<F> n = octavesIn(x);
  const F r = subtractMultiple(x, n.integer, tables::ln2Parts);
  const F value = F::isDouble() ? reducedExpm1(r) + 1 : reducedExp32(r);
  return selectRare(
      abs(x) > plainExpLimit<F>(), [&] { return scaleFar(value, n.shifted, x); },
      value * powerFromShifted(n.shifted));
}

template <class F>
F expm1(F x) {
  const Rounded<F> n = octavesIn(x);
  const F excess = reducedExpm1(subtractMultiple(x, n.integer, tables::ln2Parts));
  const F power = powerFromShifted(n.shifted);
  return selectRare(
      abs(x) > plainExpLimit<F>(), [&] { return scaleFar(excess + 1, n.shifted, x) - 1; },
      power * excess - (1 - power));  // Subtracting keeps -0.
}

// e^a / 2 for a >= 0. It overflows later than e^a.
template <class F>
F halfExp(F a) {
  const F bounded = lesser(a, plainExpLimit<F>() + 3);
  const Rounded<F> n = octavesIn(bounded);
  const F value = reducedExpm1(subtractMultiple(bounded, n.integer, tables::ln2Parts)) + 1;
  return value * powerFromShifted(n.shifted - 4) * 8;
}

template <class F>
F cosh(F x) {
  const F half = halfExp(abs(x));
  return half + 0.25 / half;
}

template <class F>
F sinh(F x) {
  const F a = abs(x);
  const F half = halfExp(a);
  const F square = a * a;
  const F small = mulAdd(a * square, polynomial(square, tables::sinh), a);
  return flipSign(select(a < 1.5, small, half - 0.25 / half), signOf(x));
}

// With |x| = n * ln 2 / 2 + r and v = r / (e^2r - 1), e^2|x| is 2^n * (v + r) / v. So one division
// gives the result, which is exactly odd and never exceeds 1.
template <class F>
F tanh(F x) {
  const F a = lesser(abs(x), byWidth<F>(10, 20));
  const Rounded<F> n = roundProduct(a, 2 * std::numbers::log2e, exponentBias<F>());
  const F r = mulAdd(n.integer, -std::numbers::ln2 / 2, a);
  const F v = mulAdd(mulAdd(polynomial(r * r, tables::tanh), r, -0.5), r, 0.5);
  const F power = powerFromShifted(n.shifted);
  const F numerator = mulAdd(power - 1, v, power * r);
  return flipSign(numerator / mulAdd(v, 2, numerator), signOf(x));
}

template <class F>
struct Scaled {
  F value;
  F shifted;
};

// e^(x.high + x.low) as value * 2^n, with little more than the last rounding's error, so that a
// result which the format holds exactly comes out exactly.
template <class F>
Scaled<F> preciseExp(Pair<F> x) {
  const Rounded<F> n = octavesIn(x.high + x.low);
  const auto ln2 = entriesOf<F>(tables::ln2Parts);
  const Pair<F> r =
      orderedSum(mulAdd(n.integer, -ln2[0], x.high), mulAdd(n.integer, -ln2[1], x.low));
  const Pair<F> head = orderedSum(F(1), r.high);
  const F tail = mulAdd(r.high * r.high, polynomial(r.high, tables::preciseExp), head.low + r.low);
  return {head.high + tail, n.shifted};
}

}  // namespace treejit::math
