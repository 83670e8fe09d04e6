// A stable radix sort, lowest digit first, on unsigned keys that order as the numbers do.
// Short rows are sorted by counting instead.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>
#include <utility>

#include "backend/cpu/routines/routines.h"

namespace treejit::cpu {
namespace {

constexpr size_t mostCountedBytes = 768;
constexpr unsigned widestDigit = 11;

template <class Key>
struct Order {
  static constexpr Key signBit = Key{1} << (8 * sizeof(Key) - 1);
  static constexpr Key infinity = sizeof(Key) == 4 ? Key{0x7F800000} : ~(~Key{0} >> 12U) ^ signBit;
  static constexpr Key zeroKey = signBit;
  static constexpr Key nanKey = ~Key{0};

  explicit Order(DType type)
      : isFloat(treejit::isFloat(type)), flip(isSigned(type) ? signBit : 0) {}

  [[nodiscard]] Key keyOf(Key bits) const {
    if (!isFloat) return bits ^ flip;
    const Key magnitude = bits & ~signBit;
    if (magnitude > infinity) return nanKey;
    return bits > signBit ? zeroKey - magnitude : zeroKey + magnitude;
  }

  [[nodiscard]] Key bitsOf(Key key) const {
    if (!isFloat) return key ^ flip;
    return key < zeroKey ? (zeroKey - key) | signBit : key - zeroKey;
  }

  bool isFloat;
  Key flip;
};

template <class Key>
struct Items {
  Key* keys;
  // Null if only the keys are wanted.
  uint32_t* indices;
};

// An element's place is the count of lesser ones. That is quadratic, but has no branch to
// mispredict.
template <class Key>
void sortByCounting(const Problem& problem, const Order<Key>& order, bool givesIndices) {
  // WebAssembly compares vectors of signed integers fastest.
  using Signed = std::make_signed_t<Key>;
  constexpr size_t lanes = 64 / sizeof(Key);
  const size_t size = problem.size;
  const auto* input = reinterpret_cast<const Key*>(problem.input);
  auto* keys = reinterpret_cast<Signed*>(problem.scratch);
  std::array<uint8_t, mostCountedBytes / sizeof(Key)> tiesPlaced;
  for (size_t item = 0; item < size; ++item) {
    keys[item] = static_cast<Signed>(order.keyOf(input[item]) ^ order.signBit);
    tiesPlaced[item] = 0;
  }
  for (size_t first = 0; first < size; first += lanes) {
    std::array<Signed, lanes> lesser{};
#pragma clang loop vectorize(disable) unroll(disable)
    for (size_t other = 0; other < size; ++other) {
      for (size_t lane = 0; lane < lanes; ++lane) lesser[lane] += keys[other] < keys[first + lane];
    }
    for (size_t item = first; item < std::min(first + lanes, size); ++item) {
      const auto rank = static_cast<size_t>(lesser[item - first]);
      const size_t place = rank + tiesPlaced[rank]++;
      if (givesIndices) {
        reinterpret_cast<uint32_t*>(problem.result)[place] = static_cast<uint32_t>(item);
      } else {
        reinterpret_cast<Key*>(problem.result)[place] = input[item];
      }
    }
  }
}

// Gives whichever of the two holds the result.
template <class Key>
Items<Key> radixSort(Items<Key> items, Items<Key> spare, size_t size, uint32_t* starts) {
  const unsigned digitBits = size < 4096 ? 8 : widestDigit;
  const size_t mask = (size_t{1} << digitBits) - 1;
  Key differing = 0;
  for (size_t item = 0; item < size; ++item) differing |= items.keys[item] ^ items.keys[0];
  for (unsigned shift = std::countr_zero(differing); shift < 8 * sizeof(Key); shift += digitBits) {
    if (((differing >> shift) & mask) == 0) continue;
    std::fill_n(starts, mask + 1, 0);
    for (size_t item = 0; item < size; ++item) ++starts[(items.keys[item] >> shift) & mask];
    std::exclusive_scan(starts, starts + mask + 1, starts, uint32_t{0});
    for (size_t item = 0; item < size; ++item) {
      const Key key = items.keys[item];
      const uint32_t place = starts[(key >> shift) & mask]++;
      spare.keys[place] = key;
      if (items.indices != nullptr) spare.indices[place] = items.indices[item];
    }
    std::swap(items, spare);
  }
  return items;
}

// Keys forget the signs of zeros and the bits of NaNs, which go back in their first order.
template <class Key>
void restoreEquals(const Order<Key>& order, const Key* input, const Key* keys, Key* result,
                   size_t size) {
  for (const Key shared : {order.zeroKey, order.nanKey}) {
    size_t place = std::lower_bound(keys, keys + size, shared) - keys;
    for (size_t item = 0; place < size && keys[place] == shared; ++item) {
      if (order.keyOf(input[item]) == shared) result[place++] = input[item];
    }
  }
}

template <class Key>
void sortAs(const Problem& problem, bool givesIndices) {
  const size_t size = problem.size;
  const Order<Key> order(problem.type);
  if (size <= mostCountedBytes / sizeof(Key)) return sortByCounting(problem, order, givesIndices);
  const auto* input = reinterpret_cast<const Key*>(problem.input);
  auto* starts = reinterpret_cast<uint32_t*>(problem.scratch);
  auto* keys = reinterpret_cast<Key*>(starts + (size_t{1} << widestDigit));
  auto* indices = givesIndices ? reinterpret_cast<uint32_t*>(problem.result) : nullptr;
  for (size_t item = 0; item < size; ++item) keys[item] = order.keyOf(input[item]);
  if (givesIndices) std::iota(indices, indices + size, uint32_t{0});

  auto* spareIndices = givesIndices ? reinterpret_cast<uint32_t*>(keys + (2 * size)) : nullptr;
  const Items<Key> sorted =
      radixSort<Key>({keys, indices}, {keys + size, spareIndices}, size, starts);
  if (givesIndices) {
    if (sorted.indices != indices) std::copy_n(sorted.indices, size, indices);
    return;
  }
  auto* result = reinterpret_cast<Key*>(problem.result);
  for (size_t item = 0; item < size; ++item) result[item] = order.bitsOf(sorted.keys[item]);
  if (order.isFloat) restoreEquals(order, input, sorted.keys, result, size);
}

}  // namespace

int64_t sortScratchBytes(DType type, int64_t size, bool givesIndices) {
  return (int64_t{4} << widestDigit) + (size * ((2 * byteSize(type)) + (givesIndices ? 4 : 0)));
}

void sort(const Problem& problem, bool givesIndices) {
  (byteSize(problem.type) == 4 ? sortAs<uint32_t> : sortAs<uint64_t>)(problem, givesIndices);
}

}  // namespace treejit::cpu
