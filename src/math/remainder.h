// The exact fmod of C and floor division of Python, with no loop.
#pragma once

#include "math/pieces.h"

namespace treejit::math {

// Takes a value within twice the modulus to its residue nearest 0.
template <class F>
F centredResidue(F value, F modulus) {
  return mulAdd(roundEven(value / modulus), -modulus, value);
}

// For centred residues of an integer modulus. Every step is exact.
template <class F>
F multiplyResidues(F a, F b, F modulus) {
  const Pair<F> product = exactProduct(a, b);
  const Pair<F> multiple = exactProduct(roundEven(product.high / modulus), modulus);
  return (product.high - multiple.high) + (product.low - multiple.low);
}

// a mod b for positive finite a >= b. With integer mantissas A and B and exponents d apart, it is
// A * 2^d mod B, and repeated squaring gives the power.
template <class F>
F farRemainder(F a, F b) {
  const double unit = powerOfTwo(fractionBits<F>());
  const Scientific<F> dividend = splitFinite(a, 1);
  const Scientific<F> divisor = splitFinite(b, 1);
  const F modulus = divisor.mantissa * unit;
  const F distance = dividend.exponent - divisor.exponent;

  const int squarings = byWidth<F>(4, 6);
  F done = floor(distance * powerOfTwo(-squarings));
  F residue = powerFromShifted(done + (integerShift<F>() + exponentBias<F>()));
  for (int left = squarings - 1; left >= 0; --left) {
    const F next = floor(distance * powerOfTwo(-left));
    const F factor = mulAdd(done, -2, next) + 1;
    residue = centredResidue(multiplyResidues(residue, residue, modulus) * factor, modulus);
    done = next;
  }
  residue = multiplyResidues(residue, centredResidue(dividend.mantissa * unit, modulus), modulus);
  residue = select(residue < 0, residue + modulus, residue);
  return residue * (1 / unit) * (b / divisor.mantissa);
}

template <class F>
F fmod(F x, F y) {
  const F a = abs(x);
  const F b = abs(y);
  // The rounded quotient may be one too large, but never too small.
  const F quotient = trunc(a / b);
  const Pair<F> multiple = exactProduct(quotient, b);
  const F rest = (a - multiple.high) - multiple.low;
  const auto isUsual = (quotient < powerOfTwo(fractionBits<F>())) &
                       (greater(a, b) < powerOfTwo(exponentBias<F>() - 1));
  const auto unusual = [&] {
    const auto isDefined = (a < infinity) & (b > 0);
    return select(isDefined, select(a < b, a, farRemainder(a, b)), notANumber);
  };
  return flipSign(selectRare(!isUsual, unusual, select(rest < 0, rest + b, rest)), signOf(x));
}

// The floor of the true quotient, so 1 // 0.1 is 9. A rounded one tells it unless it is nearly
// whole.
template <class F>
F floorDivide(F x, F y) {
  // This allows for the loose division of a GPU.
  const double limit = powerOfTwo(fractionBits<F>() - 2);
  const F quotient = x / y;
  const F nearest = roundEven(quotient);
  const auto nearlyWhole = [&] {
    const Pair<F> multiple = exactProduct(nearest, y);
    const F rest = flipSign((x - multiple.high) - multiple.low, signOf(y));
    const auto isUsual =
        (abs(quotient) < limit) & (greater(abs(x), abs(y)) < powerOfTwo(exponentBias<F>() - 1));
    return select(isUsual, select(rest < 0, nearest - 1, nearest), notANumber);
  };
  auto isClear = abs(quotient - nearest) * limit > abs(quotient);
  if (!F::mayReassociate()) {
    // No quotient of small whole numbers is rounded to a whole one.
    isClear = isClear | ((x == roundEven(x)) & (y == roundEven(y)) & (abs(x) + abs(y) < limit));
  }
  const F usual = selectRare(!isClear, nearlyWhole, floor(quotient));
  const auto unusual = [&] {
    const F rest = fmod(x, y);
    const F whole = roundEven((x - rest) / y) - select(flipSign(rest, signOf(y)) < 0, 1, 0);
    return select(y == 0, quotient, flipSign(abs(whole), signOf(quotient)));
  };
  return selectRare(usual != usual, unusual, usual);  // NOLINT(misc-redundant-expression)
}

}  // namespace treejit::math
