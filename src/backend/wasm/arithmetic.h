// Translates the kernel IR's scalar operations to SIMD instructions, for any type and any number
// of lanes. It knows nothing of loops or memory.
#pragma once

#include <cstdint>

#include "backend/wasm/assembler.h"
#include "backend/wasm/vector.h"
#include "kernel/opcode.h"

namespace treejit::wasm {

class Arithmetic {
 public:
  Arithmetic(Assembler& code, Features features) : code_(&code), features_(features) {}

  [[nodiscard]] Assembler& code() const { return *code_; }

  Vector constant(DType type, uint64_t bits);
  Vector number(DType type, double value);
  // `first`, `first + 1`, ... as Int32.
  Vector count(Scalar first, int lanes);
  // True in the first `active` of the lanes of a vector shaped as `like`.
  Vector firstLanes(Scalar active, const Vector& like);

  // Neg to Not.
  Vector unary(kernel::Opcode opcode, const Vector& value);
  // Add to LessEqual.
  Vector binary(kernel::Opcode opcode, const Vector& left, const Vector& right);
  Vector multiplyAdd(const Vector& left, const Vector& right, const Vector& addend);
  Vector select(const Vector& mask, const Vector& onTrue, const Vector& onFalse);
  Vector convert(const Vector& value, DType type);
  // The mask with lanes of 64 or of 32 bits.
  Vector resizeMask(const Vector& mask, bool isWide);
  // Leaves on the stack whether some lane is set. Lanes past the last may count.
  void pushAny(const Vector& mask);

  // A copy with locals of its own, which `assign` may overwrite with a value of the same width.
  Vector variable(const Vector& initial, int lanes);
  void assign(const Vector& variable, const Vector& value);

 private:
  // Applies one instruction to each part. The result has the type of `first`.
  Vector map(Op op, const Vector& first, const Vector* second = nullptr,
             const Vector* third = nullptr);
  // Applies a scalar instruction to each lane.
  Vector mapLanes(Op op, DType type, const Vector& first, const Vector* second = nullptr);
  Vector widen(Op op, const Vector& value, DType type);
  Vector narrow(Op op, const Vector& value, DType type);
  Vector compare(kernel::Opcode opcode, const Vector& left, const Vector& right);
  Vector extreme(bool isMax, const Vector& left, const Vector& right);
  Vector shift(bool isLeft, const Vector& value, const Vector& count);
  Vector divide(bool wantsRemainder, const Vector& left, const Vector& right);

  Assembler* code_;
  Features features_;
};

}  // namespace treejit::wasm
