#include "ops/half.h"

#include <cstdint>

namespace treejit::ops {
namespace {

using kernel::Builder;
using kernel::Opcode;
using kernel::ValueId;

constexpr uint32_t singleInfinity = 0x7F800000;
// The bits of float32's 2^-14, float16's least normal number, and of 2^16, which overflows it.
constexpr uint32_t leastNormal = 113U << 23U;
constexpr uint32_t overflowing = 143U << 23U;
constexpr uint32_t biasDifference = 112U << 23U;

ValueId withWord(Builder& builder, Opcode opcode, ValueId value, uint32_t word) {
  return builder.apply(opcode, value, builder.bits(DType::UInt32, word));
}

ValueId ifBelow(Builder& builder, ValueId value, uint32_t limit, ValueId below, ValueId otherwise) {
  return builder.apply(Opcode::Select, withWord(builder, Opcode::Less, value, limit), below,
                       otherwise);
}

// Float arithmetic on two bit patterns.
ValueId asFloats(Builder& builder, Opcode opcode, ValueId bits, uint32_t word) {
  return builder.bitcast(builder.apply(opcode, builder.bitcast(bits, DType::Float32),
                                       builder.bits(DType::Float32, word)),
                         DType::UInt32);
}

ValueId shiftRounding(Builder& builder, ValueId bits, uint32_t count) {
  const ValueId odd =
      withWord(builder, Opcode::And, withWord(builder, Opcode::ShiftRight, bits, count), 1);
  const ValueId raised = withWord(builder, Opcode::Add, bits, (1U << (count - 1)) - 1);
  return withWord(builder, Opcode::ShiftRight, builder.apply(Opcode::Add, raised, odd), count);
}

// The bits of a float32. A double rounds to odd, so that the next rounding acts as the only one.
ValueId singleBits(Builder& builder, ValueId value) {
  const ValueId single = builder.convert(value, DType::Float32);
  const ValueId bits = builder.bitcast(single, DType::UInt32);
  if (builder.typeOf(value) != DType::Float64) return bits;
  const ValueId exact = builder.apply(Opcode::Abs, value);
  const ValueId rounded = builder.apply(Opcode::Abs, builder.convert(single, DType::Float64));
  const ValueId grew = builder.convert(builder.apply(Opcode::Less, exact, rounded), DType::UInt32);
  const ValueId moved =
      builder.convert(builder.apply(Opcode::NotEqual, exact, rounded), DType::UInt32);
  return builder.apply(Opcode::Or, builder.apply(Opcode::Sub, bits, grew), moved);
}

}  // namespace

ValueId widenHalf(Builder& builder, ValueId bits, DType half) {
  ValueId single = withWord(builder, Opcode::ShiftLeft, builder.convert(bits, DType::UInt32), 16);
  if (half == DType::Float16) {
    const ValueId sign = withWord(builder, Opcode::And, single, 0x80000000);
    const ValueId size =
        withWord(builder, Opcode::ShiftRight, builder.apply(Opcode::Xor, single, sign), 3);
    const ValueId subnormal = asFloats(
        builder, Opcode::Sub, withWord(builder, Opcode::Add, size, leastNormal), leastNormal);
    const ValueId finite = ifBelow(builder, size, 1U << 23U, subnormal,
                                   withWord(builder, Opcode::Add, size, biasDifference));
    const ValueId special = withWord(builder, Opcode::Or, size, singleInfinity);
    single = builder.apply(Opcode::Or, sign, ifBelow(builder, size, 31U << 23U, finite, special));
  }
  return builder.bitcast(single, DType::Float32);
}

ValueId narrowToHalf(Builder& builder, ValueId value, DType half) {
  const ValueId bits = singleBits(builder, value);
  const ValueId size = withWord(builder, Opcode::And, bits, 0x7FFFFFFF);
  ValueId rounded = kernel::noValue;
  if (half == DType::Float16) {
    // Adding 0.5 rounds a small number to a multiple of 2^-24, the least float16.
    constexpr uint32_t oneHalf = 0x3F000000;
    const ValueId subnormal =
        withWord(builder, Opcode::Sub, asFloats(builder, Opcode::Add, size, oneHalf), oneHalf);
    const ValueId normal =
        shiftRounding(builder, withWord(builder, Opcode::Sub, size, biasDifference), 13);
    rounded =
        ifBelow(builder, size, overflowing, ifBelow(builder, size, leastNormal, subnormal, normal),
                builder.bits(DType::UInt32, 0x7C00));
  } else {
    rounded = shiftRounding(builder, size, 16);
  }
  const ValueId notANumber = builder.bits(DType::UInt32, half == DType::Float16 ? 0x7E00 : 0x7FC0);
  const ValueId sign =
      withWord(builder, Opcode::ShiftRight, builder.apply(Opcode::Xor, bits, size), 16);
  return builder.convert(
      builder.apply(Opcode::Or, sign,
                    ifBelow(builder, size, singleInfinity + 1, rounded, notANumber)),
      DType::Int32);
}

}  // namespace treejit::ops
