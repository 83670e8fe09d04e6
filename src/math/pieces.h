// What the approximations share: facts of the two formats, polynomials and exact splitting.
// Throughout math/, the type parameter F is a Real of lanes.h.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "math/lanes.h"
#include "math/table.h"

namespace treejit::math {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

constexpr double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52U);
}

template <class F, class Value>
Value byWidth(Value float32, Value float64) {
  return F::isDouble() ? float64 : float32;
}

template <class F>
std::span<const double> entriesOf(const Table& table) {
  return F::isDouble() ? table.float64 : table.float32;
}

template <class F>
int fractionBits() {
  return byWidth<F>(23, 52);
}

template <class F>
int signPosition() {
  return byWidth<F>(31, 63);
}

template <class F>
int exponentBias() {
  return byWidth<F>(127, 1023);
}

template <class F>
double smallestNormal() {
  return byWidth<F>(0x1p-126, 0x1p-1022);
}

// The pattern of a constant, worked out before run time.
template <class F>
uint64_t patternOf(double value) {
  return byWidth<F, uint64_t>(std::bit_cast<uint32_t>(static_cast<float>(value)),
                              std::bit_cast<uint64_t>(value));
}

// The pattern with this many low bits set.
constexpr uint64_t lowBits(int count) { return (uint64_t{1} << static_cast<unsigned>(count)) - 1; }

template <class F>
F::Bits signOf(F x) {
  return x.bits() ^ abs(x).bits();
}

template <class F>
F flipSign(F x, typename F::Bits sign) {
  return F(x.bits() ^ sign);
}

// Adding this rounds a small number to an integer, which then stands in the sum's low bits.
template <class F>
double integerShift() {
  return byWidth<F>(0x1.8p23, 0x1.8p52);
}

template <class F>
struct Rounded {
  F integer;
  // integer + integerShift + offset
  F shifted;
};

// An integer nearest to x * factor, with no conversion instruction.
template <class F>
Rounded<F> roundProduct(F x, double factor, int offset) {
  const F shift = integerShift<F>() + offset;
  if (F::mayReassociate()) {
    const F integer = roundEven(x * factor);
    return {integer, integer + shift};
  }
  const F shifted = mulAdd(x, factor, shift);
  return {shifted - shift, shifted};
}

// 2^n, from n + integerShift + exponentBias.
template <class F>
F powerFromShifted(F shifted) {
  return F(shifted.bits() << fractionBits<F>());
}

// Horner's rule over every `stride`th coefficient from `first` on.
template <class F>
F horner(F x, std::span<const double> coefficients, size_t first, size_t stride) {
  size_t index = first + ((coefficients.size() - 1 - first) / stride * stride);
  F sum = coefficients[index];
  while (index != first) {
    index -= stride;
    sum = mulAdd(sum, x, coefficients[index]);
  }
  return sum;
}

// A long polynomial runs as two chains, which halves its latency. Its first terms, which decide
// the rounding error, still come last.
template <class F>
F polynomial(F x, const Table& table) {
  const std::span<const double> coefficients = entriesOf<F>(table);
  if (coefficients.size() < 10) return horner(x, coefficients, 0, 1);
  const F square = x * x;
  const F odd = horner(square, coefficients, 3, 2);
  const F rest = mulAdd(odd, x, horner(square, coefficients, 2, 2));
  return mulAdd(mulAdd(rest, x, coefficients[1]), x, coefficients[0]);
}

// x - n * (the sum of the parts). All parts but the last are short, so their products are exact.
template <class F>
F subtractMultiple(F x, F n, const Table& parts) {
  for (const double part : entriesOf<F>(parts)) x = mulAdd(n, -part, x);
  return x;
}

// The leading half of the digits, cut off. The product of two such halves is exact.
template <class F>
F highHalf(F x) {
  return F(x.bits() & F::Bits::of(~lowBits(byWidth<F>(12, 27))));
}

// A number held as the sum of two.
template <class F>
struct Pair {
  F high;
  F low;
};

// Exact if |large| >= |small|, or if the plain sum is.
template <class F>
Pair<F> orderedSum(F large, F small) {
  const F sum = large + small;
  return {sum, small - (sum - large)};
}

// Splits by rounding, so that the low half is as short as the high one.
template <class F>
Pair<F> halves(F x) {
  const F high = highHalf(F(x.bits() + F::Bits::of(lowBits(byWidth<F>(11, 26)) + 1)));
  return {high, x - high};
}

// Dekker's product, which needs no fused multiply-add.
template <class F>
Pair<F> exactProduct(F a, F b) {
  const Pair<F> left = halves(a);
  const Pair<F> right = halves(b);
  const F product = a * b;
  F error = mulAdd(left.high, right.high, -product);
  error = mulAdd(left.high, right.low, error);
  error = mulAdd(left.low, right.high, error);
  return {product, mulAdd(left.low, right.low, error)};
}

// A positive number as mantissa * 2^exponent.
template <class F>
struct Scientific {
  F mantissa;
  F exponent;
};

// For a positive normal x; the mantissa is in [least, 2 * least). Any other x gives an exponent of
// magnitude exponentBias - 1 or more.
template <class F>
Scientific<F> splitNormal(F x, double least) {
  using Bits = F::Bits;
  const Bits moved = x.bits() + Bits::of(patternOf<F>(1) - patternOf<F>(least));
  const Bits fraction = moved & Bits::of(lowBits(fractionBits<F>()));
  const F shift = integerShift<F>();
  const F biased = F((moved >> fractionBits<F>()) | shift.bits());
  return {F(fraction + Bits::of(patternOf<F>(least))),
          biased - (integerShift<F>() + exponentBias<F>())};
}

// Likewise for any positive finite x.
template <class F>
Scientific<F> splitFinite(F x, double least) {
  const auto isSubnormal = x < smallestNormal<F>();
  const Scientific<F> parts = splitNormal(select(isSubnormal, x * 0x1p64, x), least);
  return {parts.mantissa, parts.exponent - select(isSubnormal, 64, 0)};
}

}  // namespace treejit::math
