// The running state of one Reduce.
#pragma once

#include "backend/wasm/arithmetic.h"
#include "backend/wasm/memory.h"
#include "kernel/kernel.h"

namespace treejit::wasm {

// Whether the reduction loses accuracy if it is gathered in one long chain.
bool isFloatSum(const kernel::Instruction& reduce);

class Accumulator {
 public:
  // With `lanes` above 0, each of so many lanes is a reduction of its own. With 0, all lanes belong
  // to one. If `inBlocks`, a float sum is carried over to a float64 total by each `endBlock`.
  Accumulator(Arithmetic& arithmetic, const kernel::Instruction& reduce, int lanes, bool inBlocks);

  void add(const Vector& value, Lanes lanes);
  void endBlock();
  Vector finish();

 private:
  Vector identity();
  [[nodiscard]] bool isPseudo() const;
  Vector mergeParts(const Vector& value, Lanes lanes);
  Vector mergeLanes(Vector value);

  Arithmetic* arithmetic_;
  kernel::Opcode combiner_;
  DType type_;
  bool isAcrossLanes_;
  bool hasTotal_;
  // A float maximum is the negated minimum of the negated values, which takes fewer instructions.
  bool isNegated_;
  Vector running_;
  Vector total_;
};

}  // namespace treejit::wasm
