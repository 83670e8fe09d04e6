#include "backend/wasm/matmul_parts.h"

#include <algorithm>

#include "kernel/builder.h"

namespace treejit::wasm {
namespace {

using kernel::Builder;
using kernel::Instruction;
using kernel::Kernel;
using kernel::noValue;
using kernel::Opcode;
using kernel::ValueId;

// Up to this many multiplications for each matrix, setting up tiles costs more than it saves.
constexpr int64_t smallProduct = 1024;

}  // namespace

const Instruction& contractionOf(const Kernel& matmul) {
  return *std::ranges::find(matmul.body, Opcode::Contract, &Instruction::opcode);
}

std::optional<Kernel> matmulAsLoop(const Kernel& matmul) {
  const int column = matmul.parallelCount - 1;
  const int inner = matmul.axisCount() - 1;
  int64_t work = 1;
  for (int axis = column - 1; axis <= inner; ++axis) {
    const Dim& extent = matmul.extents[axis];
    work = std::min(work * (extent.isConstant() ? extent.constant() : INT32_MAX), smallProduct + 1);
  }
  const bool hasOneColumn = matmul.extents[column] == 1;
  if (!hasOneColumn && matmul.extents[column - 1] != 1 && work > smallProduct) return std::nullopt;

  const kernel::Access& right =
      matmul.accesses[matmul.body[contractionOf(matmul).operands[1]].immediate];
  Kernel loop = kernel::rewriteBody(matmul, [](Builder& builder, const Instruction& instruction) {
    if (instruction.opcode != Opcode::Contract) return builder.add(instruction);
    const ValueId term =
        builder.apply(Opcode::Mul, instruction.operands[0], instruction.operands[1]);
    return builder.add({Opcode::Reduce,
                        instruction.type,
                        {term, noValue, noValue},
                        static_cast<uint64_t>(Opcode::Add)});
  });
  loop.kind = kernel::Kind::Loop;
  loop.vectorAxis = hasOneColumn || right.strides[inner] == 1 ? inner : column;
  return loop;
}

Kernel epilogueOf(const Kernel& matmul) {
  const int row = matmul.parallelCount - 2;
  const auto parameter = [&](BlockParameter which) {
    return Dim::symbol(matmul.parameterCount + matmul.parallelCount + static_cast<int>(which));
  };
  Kernel block = matmul;
  block.kind = kernel::Kind::Loop;
  block.splitTotal.reset();
  const Dim& columns = matmul.extents[row + 1];
  const bool isOneBlock = columns.isConstant() && columns.constant() <= blockColumns;
  block.extents = {parameter(BlockParameter::Rows),
                   isOneBlock ? columns : parameter(BlockParameter::Columns)};
  block.parallelCount = 2;
  block.vectorAxis = 1;
  block.parameterCount = *parameter(BlockParameter::Count).asSymbol();
  block.buffers.clear();
  for (kernel::Access& access : block.accesses) {
    const auto buffer = static_cast<int>(block.buffers.size());
    block.buffers.push_back(matmul.buffers[access.buffer]);
    access = {buffer, 0, {access.strides[row], access.strides[row + 1]}};
  }
  const size_t sums = block.accesses.size();
  block.buffers.push_back(contractionOf(matmul).type);
  block.accesses.push_back({static_cast<int>(sums), 0, {parameter(BlockParameter::RowStride), 1}});

  return kernel::rewriteBody(block, [&](Builder& builder, const Instruction& instruction) {
    const auto leaf = [&](Opcode opcode, uint64_t immediate) {
      return builder.add({.opcode = opcode, .type = instruction.type, .immediate = immediate});
    };
    if (instruction.opcode == Opcode::Contract) return leaf(Opcode::Load, sums);
    if (instruction.opcode != Opcode::Index) return builder.add(instruction);
    const auto axis = static_cast<int>(instruction.immediate);
    const ValueId start = leaf(Opcode::Parameter, matmul.parameterCount + axis);
    return axis < row ? start : builder.apply(Opcode::Add, start, leaf(Opcode::Index, axis - row));
  });
}

}  // namespace treejit::wasm
