#include "kernel/kernel.h"

#include <bit>
#include <limits>

#include "base/hash.h"

namespace treejit::kernel {
namespace {

uint64_t allBits(DType type) {
  if (type == DType::Bool) return 1;
  return byteSize(type) == 8 ? ~uint64_t{0} : uint64_t{0xFFFFFFFF};
}

}  // namespace

size_t Kernel::hash() const {
  Hasher hasher;
  hasher.add(kind).add(routine).add(parallelCount);
  for (const Dim& extent : extents) hasher.add(extent.hash());
  for (const DType element : buffers) hasher.add(element);
  for (const Access& access : accesses) {
    hasher.add(access.buffer).add(access.offset.hash());
    for (const Dim& stride : access.strides) hasher.add(stride.hash());
  }
  for (const Instruction& instruction : body) {
    hasher.add(instruction.opcode).add(instruction.type).add(instruction.immediate);
    for (const ValueId operand : instruction.operands) hasher.add(operand);
  }
  return hasher.value();
}

DType valueTypeOf(DType element) {
  return element != DType::Bool && byteSize(element) < 4 ? DType::Int32 : element;
}

uint64_t bitsOf(DType type, double value) {
  if (type == DType::Float64) return std::bit_cast<uint64_t>(value);
  if (type == DType::Float32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (type == DType::Bool) return value != 0 ? 1 : 0;
  const uint64_t bits =
      value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
  return bits & allBits(type);
}

double numberOf(DType type, uint64_t bits) {
  switch (type) {
    case DType::Float64: return std::bit_cast<double>(bits);
    case DType::Float32: return std::bit_cast<float>(static_cast<uint32_t>(bits));
    case DType::Int32: return static_cast<int32_t>(bits);
    case DType::Int64: return static_cast<double>(static_cast<int64_t>(bits));
    default: return static_cast<double>(bits);
  }
}

uint64_t identityOf(Opcode combiner, DType type) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const uint64_t largest = isSigned(type) ? allBits(type) >> 1U : allBits(type);
  switch (combiner) {
    case Opcode::Mul: return bitsOf(type, 1);
    case Opcode::And: return allBits(type);
    case Opcode::Min:
    case Opcode::PseudoMin: return isFloat(type) ? bitsOf(type, infinity) : largest;
    case Opcode::Max:
    case Opcode::PseudoMax:
      return isFloat(type) ? bitsOf(type, -infinity) : allBits(type) ^ largest;
    default: return 0;
  }
}

}  // namespace treejit::kernel
