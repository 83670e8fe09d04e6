// Rounding to whole numbers, and whole-number division.
#include "ops/families.h"

namespace treejit::ops {
namespace {

constexpr Primitive rounding(std::string_view name, Opcode opcode) {
  return {.name = name, .infer = sameType<1, floats>, .scalar = applyOpcode, .opcode = opcode};
}

constexpr Primitive floorPrimitive = rounding("floor", Opcode::Floor);
constexpr Primitive ceilPrimitive = rounding("ceil", Opcode::Ceil);
constexpr Primitive truncPrimitive = rounding("trunc", Opcode::Trunc);
constexpr Primitive roundPrimitive = rounding("round", Opcode::RoundEven);

// Has the dividend's sign.
const Primitive remPrimitive{
    .name = "rem",
    .infer = sameType<2, reals>,
    .pullback =
        [](const Value& y, const Value& cotangent, size_t operand) {
          return operand == 0 ? cotangent : cotangent * round((y - y.operand(0)) / y.operand(1));
        },
    .scalar =
        [](kernel::Builder& builder, const Graph&, const Node& node,
           std::span<const ValueId> operands) {
          return isFloat(node.type.dtype) ? applyFunction(builder, math::Function::Fmod, operands)
                                          : builder.apply(Opcode::Rem, operands[0], operands[1]);
        },
    .cost = mathCost,
};

constexpr Primitive floorDividePrimitive{
    .name = "floorDivide",
    .infer = sameType<2, floats>,
    .scalar = applyMath<math::Function::FloorDivide>,
    .cost = mathCost,
};

Value rounded(const Primitive& primitive, const Value& x) {
  return isInexact(x.dtype()) ? make(primitive, x) : x;
}

Value ceil(const Value& x) { return rounded(ceilPrimitive, x); }

// Whether the quotient was truncated upward.
Value overshoots(const Value& rest, const Value& divisor) {
  return ~equal(rest, 0) & notEqual(rest < 0, divisor < 0);
}

Value nextafter(const Value& from, const Value& toward) {
  const Pair operands(from, toward, true);
  const Value x = stopGradient(operands[0]);
  const Value y = stopGradient(operands[1]);
  checkDType(x.dtype(), floats);
  const Value bits = bitcast(x, x.dtype() == DType::Float32 ? DType::Int32 : DType::Int64);
  const Value grows = equal(x, 0) | equal(x < y, x > 0);
  const Value next = bitcast(where(grows, bits + 1, bits - 1), x.dtype());
  return where(isnan(x), x,
               where((x < y) | (x > y), where(equal(x, 0), copysign(next, y), next), y));
}

constexpr Op rows[] = {
    /// Rounds down.
    {"floor", "x: Operand", unaryOp<floor>},
    /// Rounds up.
    {"ceil", "x: Operand", unaryOp<ceil>},
    /// Rounds toward 0.
    {"trunc", "x: Operand", unaryOp<trunc>},
    /// Rounds to the nearest whole number, and halves to the even one.
    {"round", "x: Operand", unaryOp<round>},
    /// x / y rounded down. An integer divided by 0 gives 0.
    {"floorDivide", "x: Operand, y: Operand", binaryOp<floorDivide>},
    /// What `floorDivide` leaves, with the sign of y. An integer divided by 0 leaves 0.
    {"remainder", "x: Operand, y: Operand", binaryOp<remainder>},
    /// The float next to x in the direction of y.
    {"nextafter", "x: Operand, y: Operand", binaryOp<nextafter>},
};

constexpr const Primitive* primitives[] = {&floorPrimitive, &ceilPrimitive, &truncPrimitive,
                                           &roundPrimitive, &remPrimitive,  &floorDividePrimitive};

}  // namespace

constinit const Family roundingFamily{rows, primitives};

Value floor(const Value& x) { return rounded(floorPrimitive, x); }
Value trunc(const Value& x) { return rounded(truncPrimitive, x); }

Value round(const Value& x) {
  if (isComplex(x.dtype())) return complex(round(real(x)), round(imag(x)));
  return rounded(roundPrimitive, x);
}

Value floorDivide(const Value& x, const Value& y) {
  const Pair operands(x, y);
  if (isInexact(operands[0].dtype())) return make(floorDividePrimitive, operands);
  const Value excess = overshoots(make(remPrimitive, operands), operands[1]);
  return truncatedQuotient(operands) - excess;
}

Value remainder(const Value& x, const Value& y) {
  const Pair operands(x, y);
  const Value rest = make(remPrimitive, operands);
  const Value& divisor = operands[1];
  const Value wrapped = where(overshoots(rest, divisor), rest + divisor, rest);
  // A zero takes the divisor's sign as well: adding 0 to -0 gives 0.
  return isInteger(rest.dtype()) ? wrapped : where(divisor < 0, -(0 - wrapped), wrapped + 0);
}

}  // namespace treejit::ops
