#include "backend/wasm/blocks.h"

#include <algorithm>

#include "kernel/builder.h"

namespace treejit::wasm {
namespace {

using kernel::Access;
using kernel::Kernel;
using kernel::Opcode;
using kernel::Word;

// A block has a buffer for each access. Its parameters are those of the whole kernel, then these,
// then its corner's position along each parallel axis.
enum BlockParameter : uint8_t { Rows, Columns, StagedStride, Corner };

size_t wordCount(const Kernel& whole) {
  return whole.accesses.size() + whole.parameterCount + Corner + whole.parallelCount;
}

}  // namespace

int32_t sizeOf(const Dim& dim, const Word* parameters) {
  return static_cast<int32_t>(dim.isConstant() ? dim.constant() : parameters[*dim.asSymbol()]);
}

Kernel blockKernel(const Kernel& whole, int rowAxis, int mostColumns, std::span<const int> staged) {
  const int columnAxis = whole.parallelCount - 1;
  const auto parameter = [&](int which) { return Dim::symbol(whole.parameterCount + which); };
  Kernel block = whole;
  block.kind = kernel::Kind::Loop;
  block.splitTotal.reset();
  const Dim& columns = whole.extents[columnAxis];
  const bool isOneBlock = columns.isConstant() && columns.constant() <= mostColumns;
  block.extents = {parameter(Rows), isOneBlock ? columns : parameter(Columns)};
  block.parallelCount = 2;
  block.vectorAxis = 1;
  block.parameterCount += Corner + whole.parallelCount;
  block.buffers.clear();
  for (Access& access : block.accesses) {
    const auto buffer = static_cast<int>(block.buffers.size());
    block.buffers.push_back(whole.buffers[access.buffer]);
    access = {buffer, 0, {access.strides[rowAxis], access.strides[columnAxis]}};
  }
  for (const int access : staged) block.accesses[access].strides = {parameter(StagedStride), 1};

  return kernel::rewriteBody(block, [&](kernel::Builder& builder,
                                        const kernel::Instruction& instruction) {
    if (instruction.opcode == Opcode::Contract) return instruction.operands[0];
    if (instruction.opcode != Opcode::Index) return builder.add(instruction);
    const auto leaf = [&](Opcode opcode, uint64_t immediate) {
      return builder.add({.opcode = opcode, .type = DType::Int32, .immediate = immediate});
    };
    const auto axis = static_cast<int>(instruction.immediate);
    const kernel::ValueId corner = leaf(Opcode::Parameter, whole.parameterCount + Corner + axis);
    if (axis != rowAxis && axis != columnAxis) return corner;
    return builder.apply(Opcode::Add, corner, leaf(Opcode::Index, axis == rowAxis ? 0 : 1));
  });
}

size_t Blocks::scratchBytes(const Kernel& whole) {
  return (wordCount(whole) * sizeof(Word)) +
         (whole.accesses.size() * (whole.axisCount() + 1) * sizeof(uint32_t));
}

Blocks::Blocks(const Kernel& whole, const Word* arguments, std::byte* scratch)
    : accessCount_(whole.accesses.size()),
      parameterCount_(whole.parameterCount),
      parallelCount_(whole.parallelCount),
      axisCount_(whole.axisCount()),
      words_(reinterpret_cast<Word*>(scratch)),
      steps_(reinterpret_cast<uint32_t*>(words_ + wordCount(whole))) {
  const Word* parameters = arguments + whole.buffers.size();
  for (int axis = 0; axis < axisCount_; ++axis)
    extents[axis] = sizeOf(whole.extents[axis], parameters);
  uint32_t* step = steps_;
  for (const Access& access : whole.accesses) {
    const uint32_t size = byteSize(whole.buffers[access.buffer]);
    for (const Dim& stride : access.strides) *step++ = size * sizeOf(stride, parameters);
    *step++ = arguments[access.buffer] + (size * sizeOf(access.offset, parameters));
  }
  for (int index = 0; index < parameterCount_; ++index)
    words_[accessCount_ + index] = parameters[index];
}

uint32_t Blocks::addressAt(size_t access, const Position& position) const {
  const uint32_t* steps = stepsOf(access);
  uint32_t address = steps[axisCount_];
  for (int axis = 0; axis < parallelCount_; ++axis) address += steps[axis] * position[axis];
  return address;
}

void Blocks::advance(Position& position, int first, int axis, int32_t count) const {
  position[axis] += count;
  for (; axis > first && position[axis] == extents[axis]; --axis) {
    position[axis] = 0;
    ++position[axis - 1];
  }
}

void Blocks::aim(const Position& corner, int rows, int columns, int stagedStride) {
  for (size_t access = 0; access < accessCount_; ++access)
    words_[access] = addressAt(access, corner);
  Word* block = words_ + accessCount_ + parameterCount_;
  block[Rows] = rows_ = rows;
  block[Columns] = columns;
  block[StagedStride] = stagedStride;
  for (int axis = 0; axis < parallelCount_; ++axis) block[Corner + axis] = corner[axis];
}

}  // namespace treejit::wasm
