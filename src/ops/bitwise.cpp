// Logic on bools, and on the bits of integers.
#include "ops/families.h"

namespace treejit::ops {
namespace {

constexpr Primitive bitwise(std::string_view name, Opcode opcode,
                            TensorType (*infer)(Graph&, const Node&)) {
  return {.name = name, .infer = infer, .scalar = applyOpcode, .opcode = opcode};
}

constexpr Primitive andPrimitive = bitwise("and", Opcode::And, sameType<2, bools | integers>);
constexpr Primitive orPrimitive = bitwise("or", Opcode::Or, sameType<2, bools | integers>);
constexpr Primitive xorPrimitive = bitwise("xor", Opcode::Xor, sameType<2, bools | integers>);
constexpr Primitive notPrimitive = bitwise("not", Opcode::Not, sameType<1, bools | integers>);
// These two take the count modulo the width of the value type.
constexpr Primitive shiftLeftPrimitive =
    bitwise("shiftLeft", Opcode::ShiftLeft, sameType<2, integers>);
constexpr Primitive shiftRightPrimitive =
    bitwise("shiftRight", Opcode::ShiftRight, sameType<2, integers>);

// A count outside the width shifts every bit out.
Value shift(const Primitive& primitive, const Value& x, const Value& count) {
  const Pair operands(x, count);
  const Value shifted = make(primitive, operands);
  const int width = byteSize(operands.dtype()) * 8;
  const double known = constantOf(count).value_or(-1);
  if (known >= 0 && known < width) return shifted;
  const Value fits = (operands[1] >= 0) & (operands[1] < width);
  const bool keepsSign = &primitive == &shiftRightPrimitive && isSigned(operands.dtype());
  return keepsSign ? where(fits, shifted, operands[0] >> (width - 1)) : where(fits, shifted, 0);
}

Value shiftLeft(const Value& x, const Value& count) { return shift(shiftLeftPrimitive, x, count); }
Value shiftRight(const Value& x, const Value& count) {
  return shift(shiftRightPrimitive, x, count);
}

Value truth(const Call& call, int slot) { return astype(call[slot], DType::Bool); }

constexpr Op rows[] = {
    /// x & y.
    {"bitwiseAnd", "x: Operand, y: Operand", binaryOp<(operator&)>},
    /// x | y.
    {"bitwiseOr", "x: Operand, y: Operand", binaryOp<(operator|)>},
    /// x ^ y.
    {"bitwiseXor", "x: Operand, y: Operand", binaryOp<(operator^)>},
    /// ~x.
    {"bitwiseInvert", "x: Operand", unaryOp<(operator~)>},
    /// x << y. A count outside the width shifts every bit out.
    {"bitwiseLeftShift", "x: Operand, y: Operand", binaryOp<shiftLeft>},
    /// x >> y, keeping the sign. A count outside the width shifts every bit out.
    {"bitwiseRightShift", "x: Operand, y: Operand", binaryOp<shiftRight>},
    /// Whether both are true or not 0.
    {"logicalAnd", "x: Operand, y: Operand",
     [](Call& call) { call.give(truth(call, 0) & truth(call, 1)); }},
    /// Whether either is true or not 0.
    {"logicalOr", "x: Operand, y: Operand",
     [](Call& call) { call.give(truth(call, 0) | truth(call, 1)); }},
    /// Whether just one is true or not 0.
    {"logicalXor", "x: Operand, y: Operand",
     [](Call& call) { call.give(truth(call, 0) ^ truth(call, 1)); }},
    /// Whether x is false or 0.
    {"logicalNot", "x: Operand", [](Call& call) { call.give(~truth(call, 0)); }},
};

constexpr const Primitive* primitives[] = {&andPrimitive,       &orPrimitive,
                                           &xorPrimitive,       &notPrimitive,
                                           &shiftLeftPrimitive, &shiftRightPrimitive};

}  // namespace

constinit const Family bitwiseFamily{rows, primitives};

}  // namespace treejit::ops

namespace treejit {

using namespace ops;

Value operator&(const Value& x, const Value& y) { return make(andPrimitive, Pair(x, y)); }
Value operator|(const Value& x, const Value& y) { return make(orPrimitive, Pair(x, y)); }
Value operator^(const Value& x, const Value& y) { return make(xorPrimitive, Pair(x, y)); }
Value operator~(const Value& x) { return make(notPrimitive, x); }
Value operator<<(const Value& x, double count) { return shiftLeft(x, weakLike(x, count)); }
Value operator>>(const Value& x, double count) { return shiftRight(x, weakLike(x, count)); }

}  // namespace treejit
