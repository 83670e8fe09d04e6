#include "backend/cpu/matmul.h"

#include <algorithm>
#include <array>

#include "backend/cpu/layout.h"
#include "backend/cpu/machine.h"
#include "backend/cpu/tiles.h"
#include "base/checked.h"
#include "kernel/builder.h"
#include "kernel/contraction.h"

namespace treejit::cpu {
namespace {

using kernel::Access;
using kernel::Instruction;
using kernel::Kernel;
using kernel::Opcode;
using kernel::Word;

// One part of the result, and the panels of B for one stretch of the sum, fit the second cache.
constexpr int partRows = 44 * tileRows;
constexpr int partRowBytes = 1024;
constexpr int partDepth = 256;

using Factors = std::array<Access, 2>;

Factors factorsOf(const Kernel& kernel) {
  return {kernel.accesses[factorOf(kernel, 0)], kernel.accesses[factorOf(kernel, 1)]};
}

Kernel asLoop(const Kernel& kernel, const Factors& factors) {
  Kernel loop = asSumOfProducts(kernel);
  const int column = kernel.parallelCount - 1;
  loop.vectorAxis = factors[1].strides[column] == 1 && kernel.extents[column] != 1
                        ? column
                        : kernel.axisCount() - 1;
  return loop;
}

// A loop that loads the products from one more buffer, whose row stride is one more parameter.
Kernel epilogueOf(Kernel kernel) {
  const int column = kernel.parallelCount - 1;
  Access products{static_cast<int>(kernel.buffers.size()), 0, std::vector<Dim>(column + 1)};
  products.strides[column - 1] = Dim::symbol(kernel.parameterCount++);
  products.strides[column] = 1;
  Instruction& contract = *std::ranges::find(kernel.body, Opcode::Contract, &Instruction::opcode);
  contract = {.opcode = Opcode::Load, .type = contract.type, .immediate = kernel.accesses.size()};
  kernel.buffers.push_back(contract.type);
  kernel.accesses.push_back(products);
  for (Access& access : kernel.accesses) access.strides.resize(column + 1);
  kernel.extents.resize(column + 1);
  kernel.kind = kernel::Kind::Loop;
  kernel.vectorAxis = column;
  removeUnused(kernel);
  return kernel;
}

// The sizes of one call, and the parts of its scratch.
struct Blocking {
  Box box;
  int64_t depth = 0;
  bool usesTiles = false;
  TileCode code;
  int partColumns = 0;
  size_t panels = 0;
  size_t offsets = 0;
  size_t arguments = 0;
  size_t epilogue = 0;
};

class Matmul final : public Executable {
 public:
  explicit Matmul(const Kernel& kernel)
      : factors_(factorsOf(kernel)),
        loop_(compileBlocks(asLoop(kernel, factors_))),
        epilogue_(compileBlocks(epilogueOf(kernel))),
        row_(kernel.parallelCount - 2),
        column_(row_ + 1),
        width_(byteSize(epilogue_.kernel.buffers.back())) {}

  [[nodiscard]] size_t scratchBytes(std::span<const Word> parameters) const override {
    const Blocking blocking = blockingOf(parameters.data());
    // The epilogue's own parameter is a stride, which has no bearing on its layout.
    return blocking.usesTiles ? blocking.epilogue + layoutOf(epilogue_, parameters.data()).total
                              : layoutOf(loop_, parameters.data()).total;
  }

  void run(const Word* arguments, int32_t begin, int32_t end, std::byte* scratch) const override {
    Blocking blocking = blockingOf(arguments + loop_.kernel.buffers.size());
    Box& box = blocking.box;
    box.begin[0] = begin;
    box.end[0] = end;
    if (!blocking.usesTiles) {
      runBlocks(loop_, arguments, box, scratch);
      return;
    }
    Box part = box;
    do {
      // With one stretch, panels last until B moves.
      int64_t packedAddress = -1;
      do {
        for (int axis = 0; axis <= column_; ++axis) {
          const int most = axis == column_ ? blocking.partColumns : (axis == row_ ? partRows : 1);
          part.end[axis] = part.begin[axis] + std::min(most, box.end[axis] - part.begin[axis]);
        }
        multiplyPart(arguments, blocking, part, scratch, packedAddress);
        finishPart(arguments, blocking, part, scratch);
      } while (box.advance(part.begin, 0, column_, row_, partRows));
    } while (box.advance(part.begin, column_, column_ + 1, column_, blocking.partColumns));
  }

 private:
  [[nodiscard]] Blocking blockingOf(const Word* parameters) const {
    const Kernel& kernel = loop_.kernel;
    Blocking blocking{wholeBox(kernel, parameters)};
    const int64_t rows = blocking.box.end[row_];
    const int64_t columns = blocking.box.end[column_];
    blocking.depth = blocking.box.count(column_ + 1, kernel.axisCount());
    blocking.usesTiles = rows >= 3 && columns >= 3 && rows * columns >= 48 && blocking.depth > 0 &&
                         blocking.box.count(0, row_) > 0;
    blocking.code = findTileCode(epilogue_.kernel.buffers.back(), columns);
    blocking.partColumns = static_cast<int>(
        std::min<int64_t>(roundUp(columns, blocking.code.columns), partRowBytes / width_));
    const int64_t rowBytes = int64_t{blocking.partColumns} * width_;
    blocking.panels = scratchSize(std::min<int64_t>(roundUp(rows, tileRows), partRows) * rowBytes);
    blocking.offsets =
        blocking.panels + scratchSize(std::min<int64_t>(blocking.depth, partDepth) * rowBytes);
    blocking.arguments = blocking.offsets + (sizeof(ptrdiff_t) * 2 * partDepth);
    blocking.epilogue = blocking.arguments +
                        scratchSize((std::ssize(kernel.buffers) + kernel.parameterCount + 2) * 8);
    return blocking;
  }

  // The bytes that a factor moves along some axes to reach a position.
  [[nodiscard]] int64_t distance(const Position& position, const int64_t* strides, int first,
                                 int last) const {
    int64_t elements = 0;
    for (int axis = first; axis < last; ++axis) elements += strides[axis] * position[axis];
    return elements * width_;
  }

  void multiplyPart(const Word* arguments, const Blocking& blocking, const Box& part,
                    std::byte* scratch, int64_t& packedAddress) const {
    const Word* parameters = arguments + loop_.kernel.buffers.size();
    const int axisCount = loop_.kernel.axisCount();
    std::array<std::array<int64_t, kernel::maxLoopAxes>, 2> strides{};
    std::array<int64_t, 2> corners{};
    for (size_t side = 0; side < 2; ++side) {
      const Access& access = factors_[side];
      for (int axis = 0; axis < axisCount; ++axis) {
        strides[side][axis] = sizeOf(access.strides[axis], parameters);
      }
      corners[side] = arguments[access.buffer] + (sizeOf(access.offset, parameters) * width_) +
                      distance(part.begin, strides[side].data(), 0, column_ + 1);
    }
    const TileCode& code = blocking.code;
    const int rows = part.end[row_] - part.begin[row_];
    const int columns = part.end[column_] - part.begin[column_];
    auto* offsets = reinterpret_cast<ptrdiff_t*>(scratch + blocking.offsets);
    Tile tile{.offsets = offsets, .resultRowBytes = size_t{1} * blocking.partColumns * width_};
    Position inner{};
    for (int64_t done = 0; done < blocking.depth; done += partDepth) {
      tile.depth = static_cast<int>(std::min<int64_t>(partDepth, blocking.depth - done));
      tile.accumulates = done > 0;
      const auto panelAt = [&](int column) {
        return scratch + blocking.panels + (size_t{1} * column * tile.depth * width_);
      };
      if (blocking.depth > partDepth || packedAddress != corners[1]) {
        for (int k = 0; k < tile.depth; ++k) {
          for (size_t side = 0; side < 2; ++side) {
            offsets[(side * partDepth) + k] = static_cast<ptrdiff_t>(
                distance(inner, strides[side].data(), column_ + 1, axisCount));
          }
          blocking.box.advance(inner, column_ + 1, axisCount);
        }
        const int64_t stride = strides[1][column_];
        for (int column = 0; column < columns; column += code.columns) {
          code.pack(panelAt(column), corners[1] + (column * stride * width_), offsets + partDepth,
                    tile.depth, static_cast<ptrdiff_t>(stride),
                    std::min(code.columns, columns - column));
        }
        packedAddress = corners[1];
      }
      for (int row = 0; row < rows; row += tileRows) {
        // The last tile repeats the last row.
        for (int index = 0; index < tileRows; ++index) {
          tile.rows[index] =
              corners[0] + (std::min(row + index, rows - 1) * strides[0][row_] * width_);
        }
        for (int column = 0; column < columns; column += code.columns) {
          tile.panel = panelAt(column);
          tile.result = scratch + (row * tile.resultRowBytes) + (size_t{1} * column * width_);
          code.multiply(tile);
        }
      }
    }
  }

  void finishPart(const Word* arguments, const Blocking& blocking, const Box& part,
                  std::byte* scratch) const {
    const size_t bufferCount = loop_.kernel.buffers.size();
    const int64_t corner = (int64_t{part.begin[row_]} * blocking.partColumns) + part.begin[column_];
    auto* extended = reinterpret_cast<Word*>(scratch + blocking.arguments);
    Word* next = std::copy_n(arguments, bufferCount, extended);
    *next++ = addressOf(scratch) - (corner * width_);
    *std::copy_n(arguments + bufferCount, loop_.kernel.parameterCount, next) = blocking.partColumns;
    runBlocks(epilogue_, extended, part, scratch + blocking.epilogue);
  }

  Factors factors_;
  BlockProgram loop_;
  BlockProgram epilogue_;
  int row_;
  int column_;
  int width_;
};

}  // namespace

std::shared_ptr<const Executable> makeMatmul(const Kernel& kernel) {
  return std::make_shared<Matmul>(kernel);
}

}  // namespace treejit::cpu
