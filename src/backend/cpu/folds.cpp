// Between the lanes of a block and a single value.
#include <array>
#include <bit>
#include <type_traits>

#include "backend/cpu/targets.h"
#include "base/error.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/folds.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

template <class T>
HWY_INLINE void spread(std::byte* group, T value) {
  const Tag<T> tag;
  for (size_t lane = 0; lane < groupLanes; lane += hn::MaxLanes(tag)) {
    setLanes(tag, group, lane, hn::Set(tag, value));
  }
}

template <Opcode combiner, class D>
HWY_INLINE hn::TFromD<D> foldVector(D /*tag*/, hn::Vec<D> lanes) {
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::GetLane(lanes);
  } else {
    const hn::Half<D> half;
    const auto low = hn::LowerHalf(half, lanes);
    return foldVector<combiner>(half, Compute<combiner>::of(low, hn::UpperHalf(half, lanes), low));
  }
}

template <class T, Opcode combiner>
void fold(std::byte* result, const Block& values, int count, uint64_t identity) {
  using Combine = Compute<combiner>;
  const Tag<T> tag;
  constexpr int width = hn::MaxLanes(Tag<T>());
  const auto neutral = hn::Set(tag, std::bit_cast<T>(static_cast<hwy::MakeUnsigned<T>>(identity)));
  std::array<hn::Vec<Tag<T>>, groupLanes / width> partials;
  partials.fill(neutral);
  const std::byte* group = values.data;
  HWY_UNROLL(1)
  for (; count >= groupLanes; count -= groupLanes, group += values.step) {
    for (size_t index = 0; index < partials.size(); ++index) {
      partials[index] = Combine::of(partials[index], lanesAt(tag, group, index * width), neutral);
    }
  }
  auto total = partials[0];
  for (size_t index = 1; index < partials.size(); ++index) {
    total = Combine::of(total, partials[index], neutral);
  }
  HWY_UNROLL(1)
  for (int lane = 0; lane < count; lane += width) {
    const auto exists = hn::FirstN(tag, count - lane);
    total = Combine::of(total, hn::IfThenElse(exists, lanesAt(tag, group, lane), neutral), neutral);
  }
  spread(result, foldVector<combiner>(tag, total));
}

template <class T>
Fold numberFold(Opcode combiner) {
  using enum Opcode;
  constexpr bool isFloat = std::is_floating_point_v<T>;
  using Wrapping = std::conditional_t<isFloat, T, hwy::MakeUnsigned<T>>;
  switch (combiner) {
    case Add: return fold<Wrapping, Add>;
    case Mul: return fold<Wrapping, Mul>;
    case Min: return fold<T, Min>;
    case Max: return fold<T, Max>;
    case PseudoMin: return fold < T, isFloat ? PseudoMin : Min > ;
    case PseudoMax: return fold < T, isFloat ? PseudoMax : Max > ;
    default: failInvariant("a combiner suits its type");
  }
}

}  // namespace

// Stores as wide as the loads that follow them can be forwarded to those loads.
void fillGroup(std::byte* group, int width, uint64_t bits) {
  if (width == 1) {
    spread(group, static_cast<uint8_t>(bits));
  } else if (width == 4) {
    spread(group, static_cast<uint32_t>(bits));
  } else {
    spread(group, bits);
  }
}

Fill fillFor() { return fillGroup; }

Fold foldFor(Opcode combiner, DType type) {
  switch (type) {
    case DType::Float32: return numberFold<float>(combiner);
    case DType::Float64: return numberFold<double>(combiner);
    case DType::Int32: return numberFold<int32_t>(combiner);
    case DType::UInt32: return numberFold<uint32_t>(combiner);
    case DType::Int64: return numberFold<int64_t>(combiner);
    case DType::UInt64: return numberFold<uint64_t>(combiner);
    default:
      return combiner == Opcode::And ? fold<uint8_t, Opcode::And> : fold<uint8_t, Opcode::Or>;
  }
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {

HWY_EXPORT(fillFor);
HWY_EXPORT(foldFor);

Fill findFill() { return HWY_DYNAMIC_DISPATCH(fillFor)(); }

Fold findFold(kernel::Opcode combiner, DType type) {
  return HWY_DYNAMIC_DISPATCH(foldFor)(combiner, type);
}

}  // namespace treejit::cpu
#endif
