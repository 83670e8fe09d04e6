// The kernel opcodes on Highway vectors, and the loop over a block. It is included once for each
// instruction set, hence Highway's toggling guard.
#if defined(TREEJIT_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TREEJIT_VECTORS_INL
#undef TREEJIT_VECTORS_INL
#else
#define TREEJIT_VECTORS_INL
#endif

#include "backend/cpu/targets.h"
// The order matters.
#include <hwy/highway.h>

#include "backend/cpu/block.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using kernel::Opcode;

template <class T>
using Tag = hn::CappedTag<T, groupLanes>;

template <class D>
HWY_INLINE hn::Vec<D> lanesAt(D tag, const std::byte* group, size_t lane) {
  return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<D>*>(group) + lane);
}

template <class D>
HWY_INLINE void setLanes(D tag, std::byte* group, size_t lane, hn::Vec<D> lanes) {
  hn::StoreU(lanes, tag, reinterpret_cast<hn::TFromD<D>*>(group) + lane);
}

// An Operation. Formula::of(a, b, c) gives a vector of results; unused operands cost nothing.
template <class T, class Formula>
void mapBlock(std::byte* result, const Block& a, const Block& b, const Block& c, int groups) {
  const Tag<T> tag;
  Block first = a;
  Block second = b;
  Block third = c;
  HWY_UNROLL(1)
  do {
    for (size_t lane = 0; lane < groupLanes; lane += hn::MaxLanes(tag)) {
      setLanes(tag, result, lane,
               Formula::of(lanesAt(tag, first.data, lane), lanesAt(tag, second.data, lane),
                           lanesAt(tag, third.data, lane)));
    }
    first.data += first.step;
    second.data += second.step;
    third.data += third.step;
    result += groupLanes * sizeof(T);
  } while (--groups > 0);
}

// Of two equal floats, the bits' Or is the lesser zero and their And the greater.
template <bool isMax, class V>
HWY_INLINE V extreme(V a, V b) {
  if constexpr (!hwy::IsFloat<hn::TFromV<V>>()) {
    return isMax ? hn::Max(a, b) : hn::Min(a, b);
  } else {
    const V tie = hn::IfThenElse(hn::Eq(a, b), isMax ? hn::And(a, b) : hn::Or(a, b), a);
    return hn::IfThenElse(hn::Or(isMax ? hn::Lt(a, b) : hn::Lt(b, a), hn::IsNaN(b)), b, tie);
  }
}

// Highway's stand-ins for the rounding instructions that SSE2 lacks lose the sign of zero.
template <class V>
HWY_INLINE V withSignOf(V rounded, V source) {
  return HWY_TARGET == HWY_SSE2 ? hn::CopySign(rounded, source) : rounded;
}

template <Opcode opcode>
struct Compute {
  template <class V>
  static HWY_INLINE V of(V a, V b, V c) {
    using enum Opcode;
    if constexpr (opcode == Neg)
      return hn::Neg(a);
    else if constexpr (opcode == Abs)
      return hn::Abs(a);
    else if constexpr (opcode == Sqrt)
      return hn::Sqrt(a);
    else if constexpr (opcode == Floor)
      return withSignOf(hn::Floor(a), a);
    else if constexpr (opcode == Ceil)
      return withSignOf(hn::Ceil(a), a);
    else if constexpr (opcode == Trunc)
      return withSignOf(hn::Trunc(a), a);
    else if constexpr (opcode == RoundEven)
      return withSignOf(hn::Round(a), a);
    else if constexpr (opcode == Not)
      return hn::Not(a);
    else if constexpr (opcode == Add)
      return hn::Add(a, b);
    else if constexpr (opcode == Sub)
      return hn::Sub(a, b);
    else if constexpr (opcode == Mul)
      return hn::Mul(a, b);
    else if constexpr (opcode == Div)
      return hn::Div(a, b);
    else if constexpr (opcode == Min || opcode == Max)
      return extreme<opcode == Max>(a, b);
    else if constexpr (opcode == PseudoMin)
      return hn::IfThenElse(hn::Lt(b, a), b, a);
    else if constexpr (opcode == PseudoMax)
      return hn::IfThenElse(hn::Lt(a, b), b, a);
    else if constexpr (opcode == And)
      return hn::And(a, b);
    else if constexpr (opcode == Or)
      return hn::Or(a, b);
    else if constexpr (opcode == Xor)
      return hn::Xor(a, b);
    else
      return hn::MulAdd(a, b, c);
  }
};

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
