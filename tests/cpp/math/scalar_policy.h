// The arithmetic policy of math/lanes.h on plain numbers.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace treejit::test {

template <class Number, bool fuses>
struct ScalarPolicy {
  using Float = Number;
  using Word = std::conditional_t<sizeof(Number) == 8, uint64_t, uint32_t>;
  using Bool = bool;

  static bool isDouble() { return sizeof(Number) == 8; }
  static bool mayReassociate() { return false; }
  static bool lacksFusing() { return !fuses; }

  static Float constant(double value) { return static_cast<Float>(value); }
  static Word word(uint64_t pattern) { return static_cast<Word>(pattern); }
  static Word toBits(Float a) { return std::bit_cast<Word>(a); }
  static Float fromBits(Word a) { return std::bit_cast<Float>(a); }

  static Float add(Float a, Float b) { return a + b; }
  static Float sub(Float a, Float b) { return a - b; }
  static Float mul(Float a, Float b) { return a * b; }
  static Float div(Float a, Float b) { return a / b; }
  static Float neg(Float a) { return -a; }
  static Float abs(Float a) { return std::abs(a); }
  static Float sqrt(Float a) { return std::sqrt(a); }
  static Float floor(Float a) { return std::floor(a); }
  static Float trunc(Float a) { return std::trunc(a); }
  static Float roundEven(Float a) { return std::nearbyint(a); }
  static Float mulAdd(Float a, Float b, Float c) { return fuses ? std::fma(a, b, c) : (a * b) + c; }
  static Float pseudoMin(Float a, Float b) { return b < a ? b : a; }
  static Float pseudoMax(Float a, Float b) { return a < b ? b : a; }

  static Bool equal(Float a, Float b) { return a == b; }
  static Bool notEqual(Float a, Float b) { return a != b; }
  static Bool less(Float a, Float b) { return a < b; }
  static Bool lessEqual(Float a, Float b) { return a <= b; }
  static Bool both(Bool a, Bool b) { return a && b; }
  static Bool either(Bool a, Bool b) { return a || b; }
  static Bool invert(Bool a) { return !a; }

  static Word wordAdd(Word a, Word b) { return a + b; }
  static Word wordSub(Word a, Word b) { return a - b; }
  static Word wordAnd(Word a, Word b) { return a & b; }
  static Word wordOr(Word a, Word b) { return a | b; }
  static Word wordXor(Word a, Word b) { return a ^ b; }
  static Word shiftLeft(Word a, int count) { return a << static_cast<unsigned>(count); }
  static Word shiftRight(Word a, int count) { return a >> static_cast<unsigned>(count); }

  static Float select(Bool mask, Float yes, Float no) { return mask ? yes : no; }
  template <class Slow>
  static Float selectRare(Bool mask, Slow slow, Float fast) {
    return mask ? slow() : fast;
  }
};

}  // namespace treejit::test
