// Scalar operations. Operands have the instruction's type unless a comment says otherwise.
// Floats follow IEEE 754, integers wrap, and nothing traps.
#pragma once

#include <cstdint>
#include <string_view>

namespace treejit::kernel {

enum class Opcode : uint8_t {
  Constant,   // The immediate holds its bits, zero-extended.
  Parameter,  // The low bytes of the parameter that the immediate numbers; never Bool.
  Index,      // The Int32 position along the axis that the immediate numbers.
  // The immediate numbers an access. An optional Int32 operand, already in bounds, is a number of
  // elements to add to the address.
  Load,
  // Combines its operand over all reduce axes with the opcode in the immediate: Add, Mul, Min or
  // Max, And or Or for Bool, or PseudoMin or PseudoMax, which skip NaN. The order is free, but
  // long float sums must keep their accuracy.
  Reduce,
  // The sum over all reduce axes of the product of two float Loads that have no operand and no
  // other user. The first does not vary along the column, nor the second along the row. May fuse.
  Contract,
  // A Recurrence's state at the start of a turn. Its operand is the state before the first turn,
  // and the immediate only tells carries apart.
  Carry,
  // Operands: a Carry, and its value for the next turn; all carries move on together. Gives the
  // state after the last turn. If the immediate is 1, this Bool carry ends the loop: turns go on
  // while it is true, and the reduce axis, which nothing then moves along, sets no limit.
  Recur,

  Neg,
  Abs,
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  RoundEven,
  Not,  // Logical for Bool, bitwise for integers.
  // From any type. To Bool it is `!= 0`. Float to integer truncates and saturates, and NaN gives
  // 0. Between integers it extends by the source's sign, or drops high bits.
  Convert,
  Bitcast,  // From another type of the same width; never Bool.

  Add,
  Sub,
  Mul,
  Div,        // Integers truncate; x / 0 is 0, and the most negative over -1 wraps.
  Rem,        // Integers only, with the dividend's sign; x % 0 is 0.
  Min,        // NaN wins, and -0 is less than 0.
  Max,        // Likewise.
  PseudoMin,  // b < a ? b : a
  PseudoMax,  // a < b ? b : a
  And,
  Or,
  Xor,
  ShiftLeft,   // The count is taken modulo the width.
  ShiftRight,  // Likewise; arithmetic for signed types.

  // Bool results from two operands of one type. Bool operands only for the first two.
  Equal,
  NotEqual,
  Less,
  LessEqual,

  MulAdd,  // a * b + c, fused or not. Only for the library's own polynomials.
  Select,  // Bool ? second : third
  // A Select whose condition is seldom true: what only its second operand needs can be skipped
  // when no lane takes it.
  SelectRare,
  // The elementary function that the immediate numbers (see math/), of one or two floats.
  Math,
};

std::string_view opcodeName(Opcode opcode);

inline bool isComparison(Opcode opcode) {
  return opcode >= Opcode::Equal && opcode <= Opcode::LessEqual;
}

}  // namespace treejit::kernel
