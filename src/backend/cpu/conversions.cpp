// Conversions between number types, as plain loops that the compiler vectorises for each target.
#include <limits>
#include <type_traits>

#include "backend/cpu/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/conversions.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors_inl.h"

HWY_BEFORE_NAMESPACE();
namespace treejit::cpu::HWY_NAMESPACE {
namespace {

template <class To, class From>
To convertLane(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (value >= static_cast<From>(Limits::max())) return Limits::max();
    if (value > static_cast<From>(Limits::min())) return static_cast<To>(value);
    return value < 0 ? Limits::min() : 0;
  } else {
    return static_cast<To>(value);
  }
}

template <class To, class From>
void convert(std::byte* HWY_RESTRICT result, const Block& a, const Block& /*b*/, const Block& /*c*/,
             int groups) {
  const From* values = reinterpret_cast<const From*>(a.data);
  HWY_UNROLL(1)
  for (int lane = 0; lane < groups * groupLanes; ++lane) {
    reinterpret_cast<To*>(result)[lane] = convertLane<To>(values[lane]);
  }
}

template <class From>
Operation conversionFrom(DType to) {
  if (to == DType::Float32) return convert<float, From>;
  if (to == DType::Float64) return convert<double, From>;
  if constexpr (std::is_floating_point_v<From>) {
    if (to == DType::Int32) return convert<int32_t, From>;
    if (to == DType::UInt32) return convert<uint32_t, From>;
    return to == DType::Int64 ? convert<int64_t, From> : convert<uint64_t, From>;
  } else if constexpr (sizeof(From) == 4) {
    return convert<uint64_t, From>;
  } else {
    return convert<uint32_t, uint64_t>;
  }
}

}  // namespace

Operation conversionFor(DType from, DType to) {
  switch (from) {
    case DType::Float32: return conversionFrom<float>(to);
    case DType::Float64: return conversionFrom<double>(to);
    case DType::Int32: return conversionFrom<int32_t>(to);
    case DType::UInt32: return conversionFrom<uint32_t>(to);
    case DType::Int64: return conversionFrom<int64_t>(to);
    default: return conversionFrom<uint64_t>(to);
  }
}

}  // namespace treejit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace treejit::cpu {

HWY_EXPORT(conversionFor);

Operation findConversion(DType from, DType to) {
  return HWY_DYNAMIC_DISPATCH(conversionFor)(from, to);
}

}  // namespace treejit::cpu
#endif
