#include "backend/cpu/transfer.h"

#include <cstring>
#include <type_traits>

// Unrolling these loops would triple their share of the wasm core.
#ifdef __wasm__
#define TREEJIT_LANE_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define TREEJIT_LANE_LOOP
#endif

namespace treejit::cpu {
namespace {

// NOLINTBEGIN(bugprone-signed-char-misuse): int8 is a number here, and keeps its sign.
template <class Element, class Value>
void load(std::byte* block, const Lanes& lanes) {
  Value* __restrict values = reinterpret_cast<Value*>(block);
  const auto [address, stride, offsets, count] = lanes;
  const Element* elements = pointerTo<const Element>(address);
  if (offsets != nullptr) {
    TREEJIT_LANE_LOOP
    for (int lane = 0; lane < count; ++lane) {
      values[lane] = *pointerTo<const Element>(
          address + (((lane * stride) + offsets[lane]) * int64_t{sizeof(Element)}));
    }
  } else {
    TREEJIT_LANE_LOOP
    for (int lane = 0; lane < count; ++lane) values[lane] = elements[lane * stride];
  }
}
// NOLINTEND(bugprone-signed-char-misuse)

enum class Update : uint8_t { Replace, Add, Or };

template <class Element, class Value, Update update>
void store(const Block& block, const Lanes& lanes) {
  const Value* __restrict values = reinterpret_cast<const Value*>(block.data);
  const auto [address, stride, offsets, count] = lanes;
  const auto write = [](Element& element, Value value) {
    if constexpr (update == Update::Add) value += element;
    if constexpr (update == Update::Or) value |= element;
    element = static_cast<Element>(value);
  };
  if (offsets == nullptr && stride == 1 && block.step != 0) {
    auto* elements = pointerTo<Element>(address);
    if constexpr (std::is_same_v<Element, Value> && update == Update::Replace) {
      std::memcpy(elements, values, count * sizeof(Element));
    } else {
      TREEJIT_LANE_LOOP
      for (int lane = 0; lane < count; ++lane) write(elements[lane], values[lane]);
    }
    return;
  }
  const int mask = block.step == 0 ? 0 : -1;
  TREEJIT_LANE_LOOP
  for (int lane = 0; lane < count; ++lane) {
    const int64_t index = (lane * stride) + (offsets == nullptr ? 0 : offsets[lane]);
    write(*pointerTo<Element>(address + (index * int64_t{sizeof(Element)})), values[lane & mask]);
  }
}

template <class Element, class Value = Element, class Sum = Element>
void storeAs(const Block& block, const Lanes& lanes, bool accumulates) {
  constexpr bool isFloat = std::is_floating_point_v<Sum>;
  if (accumulates) {
    store<Sum, std::conditional_t<isFloat, Sum, Value>, Update::Add>(block, lanes);
  } else {
    store<Element, Value, Update::Replace>(block, lanes);
  }
}

}  // namespace

void loadLanes(std::byte* block, DType element, const Lanes& lanes) {
  switch (element) {
    case DType::Bool: load<uint8_t, uint8_t>(block, lanes); break;
    case DType::UInt8: load<uint8_t, int32_t>(block, lanes); break;
    case DType::Int8: load<int8_t, int32_t>(block, lanes); break;
    case DType::Int16: load<int16_t, int32_t>(block, lanes); break;
    case DType::Int32:
    case DType::UInt32:
    case DType::Float32: load<uint32_t, uint32_t>(block, lanes); break;
    case DType::Int64:
    case DType::UInt64:
    case DType::Float64: load<uint64_t, uint64_t>(block, lanes); break;
    default: load<uint16_t, int32_t>(block, lanes);
  }
}

void storeLanes(const Block& block, DType element, const Lanes& lanes, bool accumulates) {
  switch (element) {
    case DType::Bool:
      (accumulates ? store<uint8_t, uint8_t, Update::Or>
                   : store<uint8_t, uint8_t, Update::Replace>)(block, lanes);
      break;
    case DType::UInt8:
    case DType::Int8: storeAs<uint8_t, uint32_t>(block, lanes, accumulates); break;
    case DType::Int32:
    case DType::UInt32: storeAs<uint32_t>(block, lanes, accumulates); break;
    case DType::Float32: storeAs<uint32_t, uint32_t, float>(block, lanes, accumulates); break;
    case DType::Int64:
    case DType::UInt64: storeAs<uint64_t>(block, lanes, accumulates); break;
    case DType::Float64: storeAs<uint64_t, uint64_t, double>(block, lanes, accumulates); break;
    default: storeAs<uint16_t, uint32_t>(block, lanes, accumulates);
  }
}

}  // namespace treejit::cpu
