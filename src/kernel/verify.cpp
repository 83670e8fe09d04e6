#include <algorithm>

#include "base/error.h"
#include "kernel/kernel.h"

namespace treejit::kernel {
namespace {

void verifyDim(const Kernel& kernel, const Dim& dim) {
  ensure(dim.isConstant() || dim.asSymbol().value_or(kernel.parameterCount) < kernel.parameterCount,
         "a kernel's sizes are constants or parameters");
}

void verifyAxes(const Kernel& kernel) {
  ensure(kernel.parallelCount >= 1 && kernel.parallelCount <= kernel.axisCount() &&
             kernel.axisCount() <= maxLoopAxes,
         "a kernel has a parallel axis");
  ensure(
      kernel.vectorAxis == kernel.parallelCount - 1 || kernel.vectorAxis == kernel.axisCount() - 1,
      "the vector axis is innermost of its kind");
  for (const Dim& extent : kernel.extents) verifyDim(kernel, extent);
  for (const Access& access : kernel.accesses) {
    ensure(access.buffer < std::ssize(kernel.buffers) &&
               access.strides.size() == kernel.extents.size(),
           "an access has a buffer, and a stride for each axis");
    verifyDim(kernel, access.offset);
    for (const Dim& stride : access.strides) verifyDim(kernel, stride);
  }
}

DType elementOf(const Kernel& kernel, uint64_t access) {
  ensure(access < kernel.accesses.size(), "an access exists");
  return valueTypeOf(kernel.buffers[kernel.accesses[access].buffer]);
}

bool isWellTyped(const Kernel& kernel, const Instruction& instruction) {
  const auto operandType = [&](size_t slot) {
    return kernel.body[instruction.operands[slot]].type;
  };
  const auto operandsAre = [&](DType type, size_t from = 0) {
    for (size_t slot = from; slot < instruction.operands.size(); ++slot) {
      if (instruction.operands[slot] != noValue && operandType(slot) != type) return false;
    }
    return true;
  };
  switch (instruction.opcode) {
    case Opcode::Load:
      return operandsAre(DType::Int32) &&
             instruction.type == elementOf(kernel, instruction.immediate);
    case Opcode::Parameter:
      return instruction.immediate < static_cast<uint64_t>(kernel.parameterCount);
    case Opcode::Index: return instruction.immediate < kernel.extents.size();
    case Opcode::Convert: return true;
    case Opcode::Bitcast: return byteSize(operandType(0)) == byteSize(instruction.type);
    case Opcode::Select:
    case Opcode::SelectRare:
      return operandType(0) == DType::Bool && operandsAre(instruction.type, 1);
    default:
      return operandsAre(isComparison(instruction.opcode) ? operandType(0) : instruction.type);
  }
}

}  // namespace

void verify(const Kernel& kernel) {
  verifyAxes(kernel);
  for (size_t value = 0; value < kernel.body.size(); ++value) {
    const Instruction& instruction = kernel.body[value];
    ensure(std::ranges::max(instruction.operands) < static_cast<ValueId>(value),
           "operands come before their users");
    ensure(instruction.type == valueTypeOf(instruction.type) && !isComplex(instruction.type) &&
               isWellTyped(kernel, instruction),
           "a kernel's instructions are well typed");
  }
  for (const Store& store : kernel.stores) {
    ensure(kernel.body[store.value].type == elementOf(kernel, store.access),
           "a store has its buffer's type");
    ensure(!store.inRow || kernel.reduceAxes() != 0, "a store in a row has reduce axes");
  }
}

}  // namespace treejit::kernel
