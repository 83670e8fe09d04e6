#include "backend/wasm/accumulator.h"

#include <vector>

namespace treejit::wasm {

using kernel::Opcode;

bool isFloatSum(const kernel::Instruction& reduce) {
  return static_cast<Opcode>(reduce.immediate) == Opcode::Add && isFloat(reduce.type);
}

Accumulator::Accumulator(Arithmetic& arithmetic, const kernel::Instruction& reduce, int lanes,
                         bool inBlocks)
    : arithmetic_(&arithmetic),
      combiner_(static_cast<Opcode>(reduce.immediate)),
      type_(reduce.type),
      isAcrossLanes_(lanes == 0),
      hasTotal_(inBlocks && isFloatSum(reduce)),
      isNegated_(combiner_ == Opcode::Max && isFloat(type_)) {
  if (isNegated_) combiner_ = Opcode::Min;
  const Vector start = identity();
  if (isAcrossLanes_) lanes = start.lanesPerPart();
  running_ = arithmetic.variable(start, lanes);
  if (hasTotal_) total_ = arithmetic.variable(arithmetic.number(DType::Float64, 0), lanes);
}

Vector Accumulator::identity() {
  return arithmetic_->constant(type_, kernel::identityOf(combiner_, type_));
}

bool Accumulator::isPseudo() const {
  return combiner_ == Opcode::PseudoMin || combiner_ == Opcode::PseudoMax;
}

// Combining the parts pairwise before they meet the running value keeps the chain between steps
// one operation long, with one register.
Vector Accumulator::mergeParts(const Vector& value, Lanes lanes) {
  const int perPart = running_.lanes;
  std::vector<Vector> parts;
  for (int first = 0; first < lanes.count; first += perPart) {
    Vector part = blank(type_, perPart);
    part.parts[0] = value.part(first / perPart);
    const Scalar active =
        arithmetic_->code().add(lanes.isPartial() ? Scalar(lanes.active) : lanes.count, -first);
    if (!active.isConstant() || active.number() < perPart) {
      part = arithmetic_->select(arithmetic_->firstLanes(active, part), part, identity());
    }
    parts.push_back(part);
  }
  if (isPseudo() && parts.size() > 1) {
    // These skip a NaN only in their second operand.
    Vector chain = identity();
    for (const Vector& part : parts) chain = arithmetic_->binary(combiner_, chain, part);
    return chain;
  }
  for (size_t next = 0; next + 1 < parts.size(); next += 2) {
    parts.push_back(arithmetic_->binary(combiner_, parts[next], parts[next + 1]));
  }
  return parts.back();
}

void Accumulator::add(const Vector& value, Lanes lanes) {
  Vector term = isNegated_ ? arithmetic_->unary(Opcode::Neg, value)
                           : arithmetic_->resizeMask(value, running_.isWide);
  if (isAcrossLanes_) term = mergeParts(term, lanes);
  arithmetic_->assign(running_, arithmetic_->binary(combiner_, running_, term));
}

void Accumulator::endBlock() {
  if (!hasTotal_) return;
  const Vector block = arithmetic_->convert(running_, DType::Float64);
  arithmetic_->assign(total_, arithmetic_->binary(Opcode::Add, total_, block));
  arithmetic_->assign(running_, identity());
}

Vector Accumulator::mergeLanes(Vector value) {
  const auto merge = [&](Local other) {
    value = arithmetic_->binary(combiner_, uniform(value.type, value.parts[0]),
                                uniform(value.type, other));
  };
  Assembler& code = arithmetic_->code();
  if (value.partCount() > 1) merge(value.parts[1]);
  merge(code.shuffle(value.parts[0], value.parts[0], {2, 3, 0, 1}));
  if (!value.isWide) merge(code.shuffle(value.parts[0], value.parts[0], {1, 0, 3, 2}));
  // The pseudo forms depend on the order of their operands, so lanes could differ in a zero's sign.
  if (isPseudo()) {
    value.parts[0] = code.shuffle(value.parts[0], value.parts[0], {}, value.laneBytes());
  }
  return value;
}

Vector Accumulator::finish() {
  Vector result = hasTotal_ ? total_ : running_;
  if (isAcrossLanes_) result = mergeLanes(result);
  return isNegated_ ? arithmetic_->unary(Opcode::Neg, result) : arithmetic_->convert(result, type_);
}

}  // namespace treejit::wasm
