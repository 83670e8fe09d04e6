#include "backend/cpu/whole_math.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <utility>

// The formulas know no instruction set, so they must dissolve into a caller that does.
#pragma clang attribute push([[gnu::always_inline]], apply_to = function)
#include "backend/cpu/native/rare_paths.h"
#include "math/error_function.h"
#include "math/power.h"
#include "math/trigonometric.h"
#pragma clang attribute pop

#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/native/whole_math.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

// The arithmetic policy of math/lanes.h. Values are arrays, since code without an instruction set
// cannot pass vectors; inlining turns them back into registers.
template <class T>
struct Vectors {
  using Unsigned = hwy::MakeUnsigned<T>;
  static constexpr Tag<T> floats{};
  static constexpr Tag<Unsigned> words{};
  using Float = std::array<T, hn::MaxLanes(floats)>;
  using Word = std::array<Unsigned, hn::MaxLanes(floats)>;
  using Bool = Float;

  static HWY_INLINE auto in(const Float& lanes) { return hn::LoadU(floats, lanes.data()); }
  static HWY_INLINE auto in(const Word& lanes) { return hn::LoadU(words, lanes.data()); }
  template <class V>
  static HWY_INLINE auto out(V vector) {
    std::array<hn::TFromV<V>, hn::MaxLanes(floats)> lanes;
    hn::StoreU(vector, hn::DFromV<V>(), lanes.data());
    return lanes;
  }
  static HWY_INLINE Bool outMask(hn::Mask<Tag<T>> mask) {
    return out(hn::VecFromMask(floats, mask));
  }
  template <Opcode opcode, class Lanes>
  static HWY_INLINE Lanes apply(const Lanes& a, const Lanes& b) {
    return out(Compute<opcode>::of(in(a), in(b), in(b)));
  }

  static bool isDouble() { return sizeof(T) == 8; }
  static bool mayReassociate() { return false; }
  static bool lacksFusing() { return false; }

  static Float constant(double value) { return out(hn::Set(floats, static_cast<T>(value))); }
  static Word word(uint64_t bits) { return out(hn::Set(words, static_cast<Unsigned>(bits))); }
  static Word toBits(const Float& a) { return out(hn::BitCast(words, in(a))); }
  static Float fromBits(const Word& a) { return out(hn::BitCast(floats, in(a))); }

  static Float add(const Float& a, const Float& b) { return apply<Opcode::Add>(a, b); }
  static Float sub(const Float& a, const Float& b) { return apply<Opcode::Sub>(a, b); }
  static Float mul(const Float& a, const Float& b) { return apply<Opcode::Mul>(a, b); }
  static Float div(const Float& a, const Float& b) { return apply<Opcode::Div>(a, b); }
  static Float neg(const Float& a) { return apply<Opcode::Neg>(a, a); }
  static Float trunc(const Float& a) { return apply<Opcode::Trunc>(a, a); }
  static Float abs(const Float& a) { return apply<Opcode::Abs>(a, a); }
  static Float roundEven(const Float& a) { return apply<Opcode::RoundEven>(a, a); }
  static Float pseudoMin(const Float& a, const Float& b) { return apply<Opcode::PseudoMin>(a, b); }
  static Float mulAdd(const Float& a, const Float& b, const Float& c) {
    return out(hn::MulAdd(in(a), in(b), in(c)));
  }

  static Bool equal(const Float& a, const Float& b) { return outMask(hn::Eq(in(a), in(b))); }
  static Bool notEqual(const Float& a, const Float& b) { return invert(equal(a, b)); }
  static Bool lessEqual(const Float& a, const Float& b) { return outMask(hn::Le(in(a), in(b))); }
  static Bool both(const Bool& a, const Bool& b) { return apply<Opcode::And>(a, b); }
  static Bool either(const Bool& a, const Bool& b) { return apply<Opcode::Or>(a, b); }
  static Bool invert(const Bool& a) { return apply<Opcode::Not>(a, a); }
  static Bool less(const Float& a, const Float& b) { return outMask(hn::Lt(in(a), in(b))); }

  static Word wordAdd(const Word& a, const Word& b) { return apply<Opcode::Add>(a, b); }
  static Word wordSub(const Word& a, const Word& b) { return apply<Opcode::Sub>(a, b); }
  static Word wordAnd(const Word& a, const Word& b) { return apply<Opcode::And>(a, b); }
  static Word wordOr(const Word& a, const Word& b) { return apply<Opcode::Or>(a, b); }
  static Word wordXor(const Word& a, const Word& b) { return apply<Opcode::Xor>(a, b); }
  static Word shiftLeft(const Word& a, int count) { return out(hn::ShiftLeftSame(in(a), count)); }
  static Word shiftRight(const Word& a, int count) { return out(hn::ShiftRightSame(in(a), count)); }

  static Float select(const Bool& mask, const Float& yes, const Float& no) {
    return out(hn::IfThenElse(hn::MaskFromVec(in(mask)), in(yes), in(no)));
  }
  static bool isNowhere(const Bool& mask) {
    return hn::AllFalse(floats, hn::MaskFromVec(in(mask)));
  }
};

template <class T>
using Real = math::Real<WithRarePaths<Vectors<T>>>;

template <math::Function function, class F>
HWY_INLINE F valueOf(const F& x, const F& y) {
  using enum math::Function;
  if constexpr (function == Exp) return math::exp(x);
  if constexpr (function == Log) return math::log(x);
  if constexpr (function == Log1p) return math::log1p(x);
  if constexpr (function == Sin) return math::circular(x, math::Circular::Sin);
  if constexpr (function == Cos) return math::circular(x, math::Circular::Cos);
  if constexpr (function == Tanh) return math::tanh(x);
  if constexpr (function == Erf) return math::erf(x);
  if constexpr (function == Pow) return math::pow(x, y);
}

template <class T, math::Function function>
void whole(std::byte* result, const Block& a, const Block& b, const Block& /*c*/, int groups) {
  using Policy = Vectors<T>;
  const Tag<T> tag;
  const auto operand = [](const Block& block) {
    return std::pair(block.data, block.step == 0 ? size_t{groupLanes - 1} : ~size_t{0});
  };
  const auto [left, leftMask] = operand(a);
  const auto [right, rightMask] = operand(b);
  HWY_UNROLL(1)
  for (int lane = 0; lane < groups * groupLanes; lane += hn::MaxLanes(tag)) {
    const auto x = Real<T>::of(Policy::out(lanesAt(tag, left, lane & leftMask)));
    const auto y = Real<T>::of(Policy::out(lanesAt(tag, right, lane & rightMask)));
    setLanes(tag, result, lane, Policy::in(valueOf<function>(x, y).value()));
  }
}

template <class T>
Operation wholeMathIn([[maybe_unused]] math::Function function) {
  // Processors that old are too few to pay for with build time.
  if constexpr (HWY_TARGET == HWY_SSE2) {
    return nullptr;
  } else {
    using enum math::Function;
    switch (function) {
      case Exp: return whole<T, Exp>;
      case Log: return whole<T, Log>;
      case Log1p: return whole<T, Log1p>;
      case Sin: return whole<T, Sin>;
      case Cos: return whole<T, Cos>;
      case Tanh: return whole<T, Tanh>;
      case Erf: return whole<T, Erf>;
      case Pow: return whole<T, Pow>;
      default: return nullptr;
    }
  }
}

}  // namespace

Operation wholeMathFor(math::Function function, DType type) {
  return type == DType::Float32 ? wholeMathIn<float>(function) : wholeMathIn<double>(function);
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {

HWY_EXPORT(wholeMathFor);

Operation findWholeMath(math::Function function, DType type) {
  return HWY_DYNAMIC_DISPATCH(wholeMathFor)(function, type);
}

}  // namespace treejit::cpu
#endif
