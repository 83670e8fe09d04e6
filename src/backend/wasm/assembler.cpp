#include "backend/wasm/assembler.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "backend/wasm/locals.h"
#include "base/hash.h"

namespace treejit::wasm {

Assembler::Assembler(int parameterCount) : isVector_(parameterCount) {
  function_.parameterCount = parameterCount;
}

void Assembler::emit(Op op, int32_t value, int lane) {
  function_.code.push_back({op, static_cast<uint8_t>(lane), value});
}

void Assembler::push(Scalar value) {
  emit(value.isConstant() ? Op::I32Const : Op::LocalGet, value.number());
}

Local Assembler::popNew(bool isVector) {
  const auto local = static_cast<Local>(isVector_.size());
  isVector_.push_back(isVector ? 1 : 0);
  pop(local);
  return local;
}

void Assembler::assign(Local target, Scalar value) {
  push(value);
  pop(target);
}

Local Assembler::copy(Scalar value) {
  push(value);
  return popNew(!value.isConstant() && isVector_[value.number()] != 0);
}

Scalar Assembler::add(Scalar left, Scalar right) {
  if (left.isConstant() && right.isConstant()) return int64_t{left.number()} + right.number();
  if (left == 0) return right;
  if (right == 0) return left;
  return integer(Op::I32Add, left, right);
}

Scalar Assembler::multiply(Scalar left, Scalar right) {
  if (left.isConstant()) std::swap(left, right);
  if (left.isConstant()) return int64_t{left.number()} * right.number();
  if (right == 0) return 0;
  if (right == 1) return left;
  return integer(Op::I32Mul, left, right);
}

Scalar Assembler::minimum(Scalar left, Scalar right) {
  if (left.isConstant() && right.isConstant()) return std::min(left.number(), right.number());
  for (const Scalar operand : {left, right, left, right}) push(operand);
  emit(Op::I32LtS);
  emit(Op::Select);
  return popInteger();
}

Local Assembler::integer(Op op, Scalar left, Scalar right) {
  push(left);
  push(right);
  emit(op);
  return popInteger();
}

Local Assembler::loadInteger(Scalar address, int32_t offset) {
  push(address);
  emit(Op::I32Load, offset);
  return popInteger();
}

Local Assembler::vector(Op op, Scalar first, Local second, Local third) {
  push(first);
  if (second != Local::None) push(second);
  if (third != Local::None) push(third);
  emit(op);
  return popVector();
}

Local Assembler::load(Op op, Scalar address, int32_t offset) {
  push(address);
  emit(op, offset);
  return popVector();
}

void Assembler::store(Op op, Scalar address, int32_t offset, Local value, int lane) {
  push(address);
  push(value);
  emit(op, offset, lane);
}

Local Assembler::shuffle(Local first, Local second, std::array<int, 4> picks, int laneBytes) {
  std::array<uint8_t, 16> bytes{};
  for (int byte = 0; byte < 16; ++byte) {
    bytes[byte] = (picks[(byte / laneBytes) % 4] * laneBytes) + (byte % laneBytes);
  }
  return shuffleBytes(first, second, std::bit_cast<Bits>(bytes));
}

Local Assembler::shuffleBytes(Local first, Local second, const Bits& picks) {
  push(first);
  push(second);
  emit(Op::I8x16Shuffle, addToPool(picks));
  return popVector();
}

int32_t Assembler::addToPool(const Bits& bits) {
  function_.pool.push_back(bits);
  return static_cast<int32_t>(function_.pool.size()) - 1;
}

Local Assembler::constant(const Bits& bits) {
  const size_t hash = Hasher().add(bits[0]).add(bits[1]).value();
  const int known =
      constants_.find(hash, [&](int at) { return function_.pool[entry_[at].value] == bits; });
  if (known != HashIndex::none) return Local{entry_[known + 1].value};
  const bool isOnEntry = rareDepth_ == 0;
  if (isOnEntry) std::swap(entry_, function_.code);
  emit(Op::V128Const, addToPool(bits));
  const Local local = popVector();
  if (isOnEntry) {
    std::swap(entry_, function_.code);
    constants_.add(hash, static_cast<int>(entry_.size()) - 2);
  }
  return local;
}

void Assembler::beginIf(Op comparison, Scalar left, Scalar right) {
  push(left);
  push(right);
  emit(comparison);
  emit(Op::If);
}

void Assembler::beginRareIf() {
  emit(Op::If, 0, 1);
  ++rareDepth_;
}

void Assembler::endRareIf() {
  end();
  --rareDepth_;
}

void Assembler::branchIf(Op comparison, Scalar left, Scalar right, int depth) {
  push(left);
  push(right);
  emit(comparison);
  emit(Op::BrIf, depth);
}

void Assembler::endRepeat(Local position, Scalar limit, Scalar step) {
  assign(position, add(position, step));
  // The difference is right even where the last step takes the position past 2^31.
  branchIf(Op::I32LtS, integer(Op::I32Sub, position, limit), 0);
  end();
  end();
}

Function Assembler::finish() {
  std::swap(entry_, function_.code);
  for (const Code& item : entry_) emit(item.op, item.value, item.lane);
  shareLocals(function_, isVector_);
  return std::move(function_);
}

}  // namespace treejit::wasm
