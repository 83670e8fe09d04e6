// The arithmetic that approximations are written in: only what WebAssembly SIMD, Highway and WGSL
// all do lane by lane.
//
// A policy names three types (Float, an unsigned Word of the same width, and Bool) and has the
// static functions that the wrappers below call. Its `isDouble()` need not be a constant
// expression, so one instantiation can serve both widths. Its `mulAdd` may or may not be fused,
// and every approximation keeps its accuracy either way.
#pragma once

#include <cstdint>

namespace treejit::math {

template <class Policy>
struct Mask {
  Policy::Bool value;

  friend Mask operator&(Mask a, Mask b) { return {Policy::both(a.value, b.value)}; }
  friend Mask operator|(Mask a, Mask b) { return {Policy::either(a.value, b.value)}; }
  friend Mask operator!(Mask a) { return {Policy::invert(a.value)}; }
};

// Wrapping unsigned integers as wide as the floats.
template <class Policy>
struct Bits {
  Policy::Word value;

  static Bits of(uint64_t pattern) { return {Policy::word(pattern)}; }

  friend Bits operator+(Bits a, Bits b) { return {Policy::wordAdd(a.value, b.value)}; }
  friend Bits operator-(Bits a, Bits b) { return {Policy::wordSub(a.value, b.value)}; }
  friend Bits operator&(Bits a, Bits b) { return {Policy::wordAnd(a.value, b.value)}; }
  friend Bits operator|(Bits a, Bits b) { return {Policy::wordOr(a.value, b.value)}; }
  friend Bits operator^(Bits a, Bits b) { return {Policy::wordXor(a.value, b.value)}; }
  friend Bits operator<<(Bits a, int count) { return {Policy::shiftLeft(a.value, count)}; }
  friend Bits operator>>(Bits a, int count) { return {Policy::shiftRight(a.value, count)}; }
};

template <class Policy>
class Real {
 public:
  using Bits = math::Bits<Policy>;
  using Mask = math::Mask<Policy>;

  // NOLINTNEXTLINE(google-explicit-constructor): formulas mix constants and values.
  Real(double constant) : value_(Policy::constant(constant)) {}
  explicit Real(Bits bits) : value_(Policy::fromBits(bits.value)) {}
  static Real of(Policy::Float value) { return {value, Raw()}; }

  [[nodiscard]] Policy::Float value() const { return value_; }
  [[nodiscard]] Bits bits() const { return {Policy::toBits(value_)}; }

  static bool isDouble() { return Policy::isDouble(); }
  // True where a later compiler may turn (a + b) - b into a.
  static bool mayReassociate() { return Policy::mayReassociate(); }
  // True where `mulAdd` is known to be two instructions. Only speed may depend on it.
  static bool lacksFusing() { return Policy::lacksFusing(); }

  friend Real operator+(Real a, Real b) { return of(Policy::add(a.value_, b.value_)); }
  friend Real operator-(Real a, Real b) { return of(Policy::sub(a.value_, b.value_)); }
  friend Real operator*(Real a, Real b) { return of(Policy::mul(a.value_, b.value_)); }
  friend Real operator/(Real a, Real b) { return of(Policy::div(a.value_, b.value_)); }
  friend Real operator-(Real a) { return of(Policy::neg(a.value_)); }
  friend Real abs(Real a) { return of(Policy::abs(a.value_)); }
  friend Real sqrt(Real a) { return of(Policy::sqrt(a.value_)); }
  friend Real floor(Real a) { return of(Policy::floor(a.value_)); }
  friend Real trunc(Real a) { return of(Policy::trunc(a.value_)); }
  friend Real roundEven(Real a) { return of(Policy::roundEven(a.value_)); }
  friend Real mulAdd(Real a, Real b, Real c) {
    return of(Policy::mulAdd(a.value_, b.value_, c.value_));
  }
  // These two give `a` when either is NaN.
  friend Real lesser(Real a, Real b) { return of(Policy::pseudoMin(a.value_, b.value_)); }
  friend Real greater(Real a, Real b) { return of(Policy::pseudoMax(a.value_, b.value_)); }

  friend Mask operator==(Real a, Real b) { return {Policy::equal(a.value_, b.value_)}; }
  friend Mask operator!=(Real a, Real b) { return {Policy::notEqual(a.value_, b.value_)}; }
  friend Mask operator<(Real a, Real b) { return {Policy::less(a.value_, b.value_)}; }
  friend Mask operator<=(Real a, Real b) { return {Policy::lessEqual(a.value_, b.value_)}; }
  friend Mask operator>(Real a, Real b) { return b < a; }
  friend Mask operator>=(Real a, Real b) { return b <= a; }

 private:
  struct Raw {};
  Real(Policy::Float value, Raw /*tag*/) : value_(value) {}

  Policy::Float value_;
};

// Real<Policy> in a position that takes no part in deduction, so that a constant converts.
template <class Policy>
using Operand = decltype(Real<Policy>(0.0));

template <class Policy>
Real<Policy> select(Mask<Policy> mask, Operand<Policy> yes, Operand<Policy> no) {
  return Real<Policy>::of(Policy::select(mask.value, yes.value(), no.value()));
}

// select(mask, slow(), fast), where a back end runs `slow` only if some lane needs it.
template <class Policy, class Slow>
Real<Policy> selectRare(Mask<Policy> mask, Slow slow, Real<Policy> fast) {
  return Real<Policy>::of(
      Policy::selectRare(mask.value, [&slow] { return slow().value(); }, fast.value()));
}

}  // namespace treejit::math
