// The interpreter's unit of work: one operation on a block of lanes, a group at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel/opcode.h"
#include "spec/dtype.h"

namespace treejit::cpu {

#ifdef __wasm__
constexpr int groupLanes = 8;
#else
constexpr int groupLanes = 32;
#endif
// No lane of a group adds up more terms than this without compensation.
constexpr int maxBlockGroups = 32;

// Whole groups can be read, though lanes past the block's end hold nothing of meaning.
struct Block {
  const std::byte* data = nullptr;
  // The bytes from one group to the next. At 0 the block is uniform: all its lanes are equal.
  ptrdiff_t step = 0;
};

// The result may take the place of an operand of the same width, except in a conversion.
using Operation = void (*)(std::byte* result, const Block& a, const Block& b, const Block& c,
                           int groups);

// These choose the code for the processor at hand.
// `type` is that of the last operand.
Operation findOperation(kernel::Opcode opcode, DType type);
// Between numbers. Integers of one width need none.
Operation findConversion(DType from, DType to);
// What rounding adds to a + b, or 0 where that is not finite: the correction of Kahan's sum.
Operation findRoundingError(DType type);

// Combines `count` lanes, and fills one group with the result. `identity` holds a lane's bits.
using Fold = void (*)(std::byte* result, const Block& values, int count, uint64_t identity);
Fold findFold(kernel::Opcode combiner, DType type);

// Sets a group of lanes of 1, 4 or 8 bytes to the low bits.
using Fill = void (*)(std::byte* group, int width, uint64_t bits);
Fill findFill();

// Kernels' addresses are integers.
template <class Element>
Element* pointerTo(int64_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<Element*>(static_cast<uintptr_t>(address));
}

inline int64_t addressOf(const void* pointer) {
  return static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer));
}

}  // namespace treejit::cpu
