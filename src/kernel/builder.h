// Appends instructions to a kernel's body, sharing those that are already there.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/hash_index.h"
#include "kernel/kernel.h"

namespace treejit::kernel {

class Builder {
 public:
  // The kernel's body must be empty.
  explicit Builder(Kernel& kernel) : kernel_(&kernel) {}

  ValueId add(const Instruction& instruction);
  // Arithmetic, comparisons and selects, whose type follows from their operands.
  ValueId apply(Opcode opcode, ValueId first, ValueId second = noValue, ValueId third = noValue);
  ValueId constant(DType type, double value) { return bits(type, bitsOf(type, value)); }
  ValueId bits(DType type, uint64_t pattern);
  ValueId convert(ValueId value, DType type);
  ValueId bitcast(ValueId value, DType type);
  // The number of an equal access, which is added if there is none.
  int access(const Access& access);

  [[nodiscard]] DType typeOf(ValueId value) const { return at(value).type; }
  [[nodiscard]] const Instruction& at(ValueId value) const {
    return kernel_->body[static_cast<size_t>(value)];
  }

 private:
  Kernel* kernel_;
  HashIndex instructionsByHash_;
  HashIndex accessesByHash_;
};

// Gives the value that stands for an instruction whose operands are already translated.
using Rewrite = std::function<ValueId(Builder&, const Instruction&)>;

// The kernel with each instruction rewritten, less the instructions and accesses left unused.
Kernel rewriteBody(const Kernel& kernel, const Rewrite& rewrite);
void removeUnused(Kernel& kernel);

}  // namespace treejit::kernel
