// The part of `Arithmetic` that changes the type or the width of lanes.
#include <algorithm>

#include "backend/wasm/arithmetic.h"
#include "kernel/kernel.h"

namespace treejit::wasm {
namespace {

using kernel::Opcode;

// The specification numbers lane instructions in the order i32, i64, f32, f64.
int shapeOf(DType type) { return (isFloat(type) ? 2 : 0) + (isWide(type) ? 1 : 0); }

// Each unsigned conversion follows its signed one.
int signStep(DType type) { return isSigned(type) ? 0 : 1; }

}  // namespace

Vector Arithmetic::mapLanes(Op op, DType type, const Vector& first, const Vector* second) {
  Vector result = blank(type, std::max(first.lanes, second == nullptr ? 0 : second->lanes));
  for (int lane = 0; lane < std::max(result.lanes, 1); ++lane) {
    const int slot = lane % result.lanesPerPart();
    Local& part = result.parts[lane / result.lanesPerPart()];
    if (slot > 0) code_->push(part);
    for (const Vector* operand : {&first, second}) {
      if (operand == nullptr) continue;
      code_->push(operand->part(lane / operand->lanesPerPart()));
      code_->emit(Op::I32x4ExtractLane + 2 * shapeOf(operand->type), 0,
                  lane % operand->lanesPerPart());
    }
    code_->emit(op);
    code_->emit(
        slot > 0 ? Op::I32x4ReplaceLane + 2 * shapeOf(type) : Op::I32x4Splat + shapeOf(type), 0,
        slot);
    part = code_->popVector();
  }
  return result;
}

// `op` widens the two low lanes. Without one, each lane is doubled.
Vector Arithmetic::widen(Op op, const Vector& value, DType type) {
  Vector result = {.type = type, .isWide = true, .lanes = value.lanes};
  for (int part = 0; part < result.partCount(); ++part) {
    Local source = value.part(part / 2);
    const int low = part % 2 * 2;
    if (op == Op::None) {
      result.parts[part] = code_->shuffle(source, source, {low, low, low + 1, low + 1});
      continue;
    }
    if (low > 0) source = code_->shuffle(source, source, {2, 3, 2, 3});
    result.parts[part] = code_->vector(op, source);
  }
  return result;
}

// `op` narrows into the two low lanes. Without one, the low half of each lane is kept.
Vector Arithmetic::narrow(Op op, const Vector& value, DType type) {
  const Vector halves = op == Op::None ? value : map(op, value);
  const int gap = op == Op::None ? 2 : 1;
  Vector result = blank(type, value.lanes);
  for (int part = 0; part < result.partCount(); ++part) {
    const Local next = halves.part(std::min((2 * part) + 1, halves.partCount() - 1));
    result.parts[part] = code_->shuffle(halves.part(2 * part), next, {0, gap, 4, 4 + gap});
  }
  return result;
}

Vector Arithmetic::resizeMask(const Vector& mask, bool isWide) {
  if (mask.isWide == isWide || mask.isUniform()) {
    Vector result = mask;
    result.isWide = isWide;
    return result;
  }
  return isWide ? widen(Op::None, mask, DType::Bool) : narrow(Op::None, mask, DType::Bool);
}

Vector Arithmetic::convert(const Vector& value, DType type) {
  const DType from = value.type;
  if (from == type) return value;
  if (type == DType::Bool) return binary(Opcode::NotEqual, value, number(from, 0));
  if (from == DType::Bool) return select(value, number(type, 1), number(type, 0));
  const bool toWide = isWide(type);
  if (isFloat(from) && isFloat(type)) {
    return toWide ? widen(Op::F64x2PromoteLowF32x4, value, type)
                  : narrow(Op::F32x4DemoteF64x2Zero, value, type);
  }
  if (isFloat(from)) {
    const int sign = signStep(type);
    if (toWide) {
      return mapLanes((value.isWide ? Op::I64TruncSatF64S : Op::I64TruncSatF32S) + sign, type,
                      value);
    }
    return value.isWide ? narrow(Op::I32x4TruncSatF64x2SZero + sign, value, type)
                        : map(Op::I32x4TruncSatF32x4S + sign, value).as(type);
  }
  const int sign = signStep(from);
  if (isFloat(type)) {
    if (value.isWide) {
      return mapLanes((toWide ? Op::F64ConvertI64S : Op::F32ConvertI64S) + sign, type, value);
    }
    return toWide ? widen(Op::F64x2ConvertLowI32x4S + sign, value, type)
                  : map(Op::F32x4ConvertI32x4S + sign, value).as(type);
  }
  if (value.isWide == toWide) return value.as(type);
  return toWide ? widen(Op::I64x2ExtendLowI32x4S + 2 * sign, value, type)
                : narrow(Op::None, value, type);
}

}  // namespace treejit::wasm
