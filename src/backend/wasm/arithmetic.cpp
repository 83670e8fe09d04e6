#include "backend/wasm/arithmetic.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "kernel/kernel.h"

namespace treejit::wasm {
namespace {

using kernel::Opcode;

struct Forms {
  Opcode opcode;
  Op float32;
  Op float64;
  Op integer32 = Op::None;
  Op integer64 = Op::None;
};

// The operations that are one instruction. For unsigned types, see `formOf`.
constexpr Forms directForms[] = {
    {Opcode::Neg, Op::None, Op::None, Op::I32x4Neg, Op::I64x2Neg},
    {Opcode::Abs, Op::None, Op::None, Op::I32x4Abs, Op::I64x2Abs},
    {Opcode::Sqrt, Op::F32x4Sqrt, Op::F64x2Sqrt},
    {Opcode::Floor, Op::F32x4Floor, Op::F64x2Floor},
    {Opcode::Ceil, Op::F32x4Ceil, Op::F64x2Ceil},
    {Opcode::Trunc, Op::F32x4Trunc, Op::F64x2Trunc},
    {Opcode::RoundEven, Op::F32x4Nearest, Op::F64x2Nearest},
    {Opcode::Not, Op::V128Not, Op::V128Not, Op::V128Not, Op::V128Not},
    {Opcode::Add, Op::F32x4Add, Op::F64x2Add, Op::I32x4Add, Op::I64x2Add},
    {Opcode::Sub, Op::F32x4Sub, Op::F64x2Sub, Op::I32x4Sub, Op::I64x2Sub},
    {Opcode::Mul, Op::F32x4Mul, Op::F64x2Mul, Op::I32x4Mul, Op::I64x2Mul},
    {Opcode::Div, Op::F32x4Div, Op::F64x2Div},
    {Opcode::PseudoMin, Op::F32x4Pmin, Op::F64x2Pmin, Op::I32x4MinS},
    {Opcode::PseudoMax, Op::F32x4Pmax, Op::F64x2Pmax, Op::I32x4MaxS},
    {Opcode::And, Op::V128And, Op::V128And, Op::V128And, Op::V128And},
    {Opcode::Or, Op::V128Or, Op::V128Or, Op::V128Or, Op::V128Or},
    {Opcode::Xor, Op::V128Xor, Op::V128Xor, Op::V128Xor, Op::V128Xor},
    {Opcode::Equal, Op::F32x4Eq, Op::F64x2Eq, Op::I32x4Eq, Op::I64x2Eq},
    {Opcode::NotEqual, Op::F32x4Ne, Op::F64x2Ne, Op::I32x4Ne, Op::I64x2Ne},
    {Opcode::Less, Op::F32x4Lt, Op::F64x2Lt, Op::I32x4LtS, Op::I64x2LtS},
    {Opcode::LessEqual, Op::F32x4Le, Op::F64x2Le, Op::I32x4LeS, Op::I64x2LeS},
};

Op formOf(Opcode opcode, DType type) {
  for (const Forms& forms : directForms) {
    if (forms.opcode != opcode) continue;
    if (isFloat(type)) return isWide(type) ? forms.float64 : forms.float32;
    if (isWide(type)) return forms.integer64;
    const Op op = forms.integer32;
    const bool hasUnsignedForm =
        op == Op::I32x4MinS || op == Op::I32x4MaxS || op == Op::I32x4LtS || op == Op::I32x4LeS;
    return hasUnsignedForm && !isSigned(type) ? op + 1 : op;
  }
  return Op::None;
}

}  // namespace

Vector Arithmetic::constant(DType type, uint64_t bits) {
  uint64_t half = isWide(type) ? bits : bits | (bits << 32U);
  if (type == DType::Bool) half = 0 - bits;
  Vector result = uniform(type, code_->constant({half, half}));
  result.known = bits;
  return result;
}

Vector Arithmetic::number(DType type, double value) {
  return constant(type, kernel::bitsOf(type, value));
}

Vector Arithmetic::count(Scalar first, int lanes) {
  const Local start = code_->vector(Op::I32x4Splat, first);
  if (lanes == 0) return uniform(DType::Int32, start);
  Vector result = blank(DType::Int32, lanes);
  for (int part = 0; part < result.partCount(); ++part) {
    const uint64_t base = 0x400000004U * part;
    const Local steps = code_->constant({base + 0x100000000U, base + 0x300000002U});
    result.parts[part] = code_->vector(Op::I32x4Add, start, steps);
  }
  return result;
}

Vector Arithmetic::firstLanes(Scalar active, const Vector& like) {
  Vector mask = like.as(DType::Bool);
  mask.known.reset();
  if (!active.isConstant()) {
    return resizeMask(compare(Opcode::Less, count(0, like.lanes), count(active, 0)), like.isWide);
  }
  for (int part = 0; part < mask.partCount(); ++part) {
    Bits bits{};
    for (int word = 0; word < 4; ++word) {
      const int lane = (part * 4 + word) / (like.isWide ? 2 : 1);
      if (lane < active.number()) bits[word / 2] |= uint64_t{0xFFFFFFFF} << (word % 2 * 32);
    }
    mask.parts[part] = code_->constant(bits);
  }
  return mask;
}

Vector Arithmetic::map(Op op, const Vector& first, const Vector* second, const Vector* third) {
  ensure(op != Op::None, "an operation is defined for its type");
  Vector result = {.type = first.type, .isWide = first.isWide, .lanes = first.lanes};
  for (const Vector* other : {second, third}) {
    if (other != nullptr) result.lanes = std::max(result.lanes, other->lanes);
  }
  for (int part = 0; part < result.partCount(); ++part) {
    result.parts[part] =
        code_->vector(op, first.part(part), second == nullptr ? Local::None : second->part(part),
                      third == nullptr ? Local::None : third->part(part));
  }
  return result;
}

Vector Arithmetic::unary(Opcode opcode, const Vector& value) {
  const bool isRounding = opcode >= Opcode::Floor && opcode <= Opcode::RoundEven;
  if (!isFloat(value.type) && (isRounding || (opcode == Opcode::Abs && !isSigned(value.type)))) {
    return value;
  }
  if (isFloat(value.type) && (opcode == Opcode::Neg || opcode == Opcode::Abs)) {
    // The engine's own forms fetch or build the mask at each use.
    const Vector sign = number(value.type, -0.0);
    return map(opcode == Opcode::Neg ? Op::V128Xor : Op::V128Andnot, value, &sign);
  }
  return map(formOf(opcode, value.type), value);
}

Vector Arithmetic::binary(Opcode opcode, const Vector& left, const Vector& right) {
  if (left.isWide != right.isWide) {
    const bool wide = left.isUniform() ? right.isWide : left.isWide;
    return binary(opcode, resizeMask(left, wide), resizeMask(right, wide));
  }
  if (kernel::isComparison(opcode)) return compare(opcode, left, right);
  const Op direct = formOf(opcode, left.type);
  if (direct != Op::None) return map(direct, left, &right);
  if (opcode == Opcode::Div || opcode == Opcode::Rem) {
    return divide(opcode == Opcode::Rem, left, right);
  }
  if (opcode == Opcode::ShiftLeft || opcode == Opcode::ShiftRight) {
    return shift(opcode == Opcode::ShiftLeft, left, right);
  }
  return extreme(opcode == Opcode::Max || opcode == Opcode::PseudoMax, left, right);
}

Vector Arithmetic::compare(Opcode opcode, const Vector& left, const Vector& right) {
  if (left.type == DType::UInt64 && opcode >= Opcode::Less) {
    const Vector sign = constant(DType::UInt64, uint64_t{1} << 63U);
    return compare(opcode, binary(Opcode::Xor, left, sign).as(DType::Int64),
                   binary(Opcode::Xor, right, sign).as(DType::Int64));
  }
  return map(formOf(opcode, left.type), left, &right).as(DType::Bool);
}

// x86 has only the pseudo forms, and engines spend eight or more instructions on the true ones.
Vector Arithmetic::extreme(bool isMax, const Vector& left, const Vector& right) {
  const Opcode pseudo = isMax ? Opcode::PseudoMax : Opcode::PseudoMin;
  if (!isFloat(left.type)) {
    if (formOf(pseudo, left.type) != Op::None) return binary(pseudo, left, right);
    const Vector isLess = compare(Opcode::Less, left, right);
    return isMax ? select(isLess, right, left) : select(isLess, left, right);
  }
  if (left.isUniform() && !right.isUniform()) return extreme(isMax, right, left);
  // This is wrong only if `right` is NaN, or if the two are zeros of different signs.
  Vector forward = binary(pseudo, left, right);
  if (right.isUniform() && !left.isUniform()) {
    // One bound for all lanes mends both with bitwise operations, which more units can run.
    forward = binary(Opcode::Or, forward, compare(Opcode::NotEqual, right, right).as(left.type));
    const Vector sign = number(left.type, -0.0);
    const Vector imposed = map(isMax ? Op::V128Andnot : Op::V128And, sign, &right);
    return map(isMax ? Op::V128Andnot : Op::V128Or, forward, &imposed);
  }
  const Vector backward = binary(pseudo, right, left);
  const Vector either = binary(Opcode::Or, forward, backward);
  return isMax ? binary(Opcode::Sub, either, binary(Opcode::Xor, forward, backward)) : either;
}

Vector Arithmetic::shift(bool isLeft, const Vector& value, const Vector& count) {
  const int variant = isLeft ? 0 : (isSigned(value.type) ? 1 : 2);
  if (!count.isUniform()) {
    return mapLanes((value.isWide ? Op::I64Shl : Op::I32Shl) + variant, value.type, value, &count);
  }
  Scalar places = static_cast<int64_t>(count.known.value_or(0));
  if (!count.known) {
    code_->push(count.part(0));
    code_->emit(Op::I32x4ExtractLane);
    places = code_->popInteger();
  }
  Vector result = blank(value.type, value.lanes);
  for (int part = 0; part < result.partCount(); ++part) {
    code_->push(value.part(part));
    code_->push(places);
    code_->emit((value.isWide ? Op::I64x2Shl : Op::I32x4Shl) + variant);
    result.parts[part] = code_->popVector();
  }
  return result;
}

Vector Arithmetic::divide(bool wantsRemainder, const Vector& left, const Vector& right) {
  const DType type = left.type;
  const Vector zero = number(type, 0);
  Vector result;
  const int signBit = (8 * left.laneBytes()) - 1;
  const int power = std::countr_zero(right.known.value_or(0));
  if (power < signBit && right.known == uint64_t{1} << power) {
    // A negative dividend is first raised, so that the shift rounds toward zero.
    Vector raised = left;
    if (isSigned(type)) {
      const Vector sign = shift(false, left, constant(type, signBit));
      raised =
          binary(Opcode::Add, left, binary(Opcode::And, sign, constant(type, *right.known - 1)));
    }
    const Vector places = constant(type, power);
    result = shift(false, raised, places);
    if (wantsRemainder) result = binary(Opcode::Sub, left, shift(true, result, places));
  } else if (left.isWide) {
    // The divisors that could trap are replaced by 1.
    const Vector one = number(type, 1);
    const Vector isMinusOne =
        isSigned(type) ? compare(Opcode::Equal, right, number(type, -1)) : number(DType::Bool, 0);
    const Vector traps = binary(Opcode::Or, compare(Opcode::Equal, right, zero), isMinusOne);
    const Vector divisor = select(traps, one, right);
    const Op op = (wantsRemainder ? Op::I64RemS : Op::I64DivS) + (isSigned(type) ? 0 : 1);
    result = mapLanes(op, type, left, &divisor);
    result = select(isMinusOne, unary(Opcode::Neg, result), result);
  } else {
    // The truncated float64 quotient is exact, and so is the product with a reciprocal that errs
    // slightly upward. Adding 1.5 * 2^52 puts the result in the low bits, wrapped.
    const Vector dividend = convert(left, DType::Float64);
    const Vector divisor = convert(right, DType::Float64);
    const Vector ratio =
        right.isUniform()
            ? binary(Opcode::Mul, dividend,
                     binary(Opcode::Div, number(DType::Float64, 1 + 0x1p-45), divisor))
            : binary(Opcode::Div, dividend, divisor);
    const Vector shifted =
        binary(Opcode::Add, unary(Opcode::Trunc, ratio), number(DType::Float64, 0x1.8p52));
    result = narrow(Op::None, shifted, type);
    if (wantsRemainder) result = binary(Opcode::Sub, left, binary(Opcode::Mul, result, right));
  }
  if (right.known.value_or(0) != 0) return result;
  return select(compare(Opcode::Equal, right, zero), zero, result);
}

Vector Arithmetic::multiplyAdd(const Vector& left, const Vector& right, const Vector& addend) {
  if (!features_.relaxedSimd || !isFloat(left.type)) {
    return binary(Opcode::Add, binary(Opcode::Mul, left, right), addend);
  }
  return map(left.isWide ? Op::F64x2RelaxedMadd : Op::F32x4RelaxedMadd, left, &right, &addend);
}

Vector Arithmetic::select(const Vector& mask, const Vector& onTrue, const Vector& onFalse) {
  const Vector bits = resizeMask(mask, onTrue.isWide);
  if (onFalse.known == 0U) return map(Op::V128And, onTrue, &bits);
  const Vector other = resizeMask(onFalse, onTrue.isWide);
  if (onTrue.known == 0U) return map(Op::V128Andnot, other, &bits);
  // Masks are all ones or all zeros, so the relaxed form has only one possible result.
  const Op relaxed = onTrue.isWide ? Op::I64x2RelaxedLaneselect : Op::I32x4RelaxedLaneselect;
  return map(features_.relaxedSimd ? relaxed : Op::V128Bitselect, onTrue, &other, &bits);
}

void Arithmetic::pushAny(const Vector& mask) {
  code_->push(mask.part(0));
  for (int part = 1; part < mask.partCount(); ++part) {
    code_->push(mask.part(part));
    code_->emit(Op::V128Or);
  }
  code_->emit(Op::V128AnyTrue);
}

Vector Arithmetic::variable(const Vector& initial, int lanes) {
  Vector result = {.type = initial.type, .isWide = initial.isWide, .lanes = lanes};
  for (int part = 0; part < result.partCount(); ++part) {
    result.parts[part] = code_->copy(initial.part(part));
  }
  return result;
}

void Arithmetic::assign(const Vector& variable, const Vector& value) {
  const Vector sized = resizeMask(value, variable.isWide);
  for (int part = 0; part < variable.partCount(); ++part) {
    code_->assign(variable.parts[part], sized.part(part));
  }
}

}  // namespace treejit::wasm
