#include "backend/wasm/transposing.h"

#include <algorithm>
#include <utility>

#include "backend/wasm/blocks.h"
#include "backend/wasm/packing.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;
using kernel::Word;

constexpr int blockSide = 64;
// One cache line more than a row, so that a column of the block does not crowd into few cache sets.
constexpr int stagedStride = blockSide + 16;
constexpr size_t stagedBytes = blockSide * stagedStride * sizeof(double);
constexpr size_t mostStaged = 4;
// With a shorter side, the lines that a row touches stay in cache until the next.
constexpr int leastSide = 12;

class TransposingLoop final : public Executable {
 public:
  TransposingLoop(Kernel kernel, const Transposition& transposition,
                  std::shared_ptr<const Executable> block, std::shared_ptr<const Executable> plain)
      : kernel_(std::move(kernel)),
        row_(transposition.rowAxis),
        staged_(transposition.staged),
        block_(std::move(block)),
        plain_(std::move(plain)) {}

  [[nodiscard]] size_t scratchBytes(std::span<const Word> /*parameters*/) const override {
    return (staged_.size() * stagedBytes) + Blocks::scratchBytes(kernel_);
  }

  void run(const Word* arguments, int32_t begin, int32_t end, std::byte* scratch) const override {
    Blocks blocks(kernel_, arguments, scratch + (staged_.size() * stagedBytes));
    Position& extents = blocks.extents;
    const int column = kernel_.parallelCount - 1;
    extents[0] = end;
    if (std::min(extents[row_], extents[column]) < leastSide ||
        std::count(extents.begin(), extents.begin() + column, 0) > 0) {
      plain_->run(arguments, begin, end, scratch);
      return;
    }
    for (Position corner{begin}; corner[0] < end;) {
      const int rows = std::min(blockSide, extents[row_] - corner[row_]);
      const int columns = std::min(blockSide, extents[column] - corner[column]);
      blocks.aim(corner, rows, columns, stagedStride);
      std::byte* target = scratch;
      for (const int access : staged_) {
        const auto size = static_cast<int>(blocks.stepsOf(access)[row_]);
        transposeBlock(
            {pointerTo(blocks.addressAt(access, corner)),
             static_cast<int32_t>(blocks.stepsOf(access)[column]), target, stagedStride * size},
            columns, rows, size);
        blocks.stage(access, target);
        target += stagedBytes;
      }
      blocks.run(*block_);
      for (int axis = column;; --axis) {
        corner[axis] += axis == column ? columns : (axis == row_ ? rows : 1);
        if (axis == 0 || corner[axis] < extents[axis]) break;
        corner[axis] = 0;
      }
    }
  }

 private:
  Kernel kernel_;
  int row_;
  std::vector<int> staged_;
  std::shared_ptr<const Executable> block_;
  std::shared_ptr<const Executable> plain_;
};

bool isBelow(const Dim& size, int64_t limit) {
  return size.isConstant() && size.constant() < limit;
}

}  // namespace

std::optional<Transposition> findTransposition(const Kernel& kernel) {
  const int column = kernel.parallelCount - 1;
  if (kernel.kind != kernel::Kind::Loop || kernel.reduceAxes() != 0 ||
      isBelow(kernel.extents[column], leastSide)) {
    return std::nullopt;
  }
  Transposition found;
  std::vector<int> gathered;
  for (const kernel::Instruction& instruction : kernel.body) {
    if (instruction.opcode != kernel::Opcode::Load) continue;
    const auto number = static_cast<int>(instruction.immediate);
    if (instruction.operands[0] != kernel::noValue) {
      gathered.push_back(number);
      continue;
    }
    const std::vector<Dim>& strides = kernel.accesses[number].strides;
    const auto row = static_cast<int>(std::ranges::find(strides, Dim(1)) - strides.begin());
    if (row >= column || isBelow(strides[column], leastSide) ||
        isBelow(kernel.extents[row], leastSide) || (found.rowAxis >= 0 && row != found.rowAxis) ||
        found.staged.size() == mostStaged) {
      continue;
    }
    found.rowAxis = row;
    found.staged.push_back(number);
  }
  for (const int access : gathered) std::erase(found.staged, access);
  if (found.staged.empty()) return std::nullopt;
  found.block = blockKernel(kernel, found.rowAxis, blockSide, found.staged);
  return found;
}

std::shared_ptr<const Executable> transposingLoop(const Kernel& kernel,
                                                  const Transposition& transposition,
                                                  std::shared_ptr<const Executable> block,
                                                  std::shared_ptr<const Executable> plain) {
  return std::make_shared<TransposingLoop>(kernel, transposition, std::move(block),
                                           std::move(plain));
}

}  // namespace treejit::wasm
