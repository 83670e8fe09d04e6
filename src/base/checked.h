// Integer arithmetic for sizes, which must never wrap.
#pragma once

#include <cstdint>

#include "base/error.h"

namespace treejit {

inline int64_t checkedAdd(int64_t left, int64_t right) {
  int64_t sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) fail(ErrorKind::Limit, "a size overflows 64 bits");
  return sum;
}

inline int64_t checkedMultiply(int64_t left, int64_t right) {
  int64_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) {
    fail(ErrorKind::Limit, "a size overflows 64 bits");
  }
  return product;
}

// Rounds toward negative infinity. The divisor is positive.
constexpr int64_t floorDivide(int64_t value, int64_t divisor) {
  return (value / divisor) - (value % divisor < 0 ? 1 : 0);
}

constexpr int64_t ceilDivide(int64_t value, int64_t divisor) {
  return -floorDivide(-value, divisor);
}

constexpr int64_t roundUp(int64_t value, int64_t multiple) {
  return ceilDivide(value, multiple) * multiple;
}

}  // namespace treejit
