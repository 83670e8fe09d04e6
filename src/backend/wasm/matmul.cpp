#include "backend/wasm/matmul.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "backend/wasm/blocks.h"
#include "backend/wasm/matmul_layout.h"
#include "backend/wasm/matmul_parts.h"
#include "backend/wasm/packing.h"
#include "backend/wasm/tiles.h"
#include "kernel/contraction.h"

namespace treejit::wasm {
namespace {

using kernel::Kernel;
using kernel::Word;

// Enough terms of one vector to dwarf a call. Engines swap in optimised code only between calls.
constexpr int stepsPerCall = 2048;

struct Product {
  Kernel kernel;
  std::shared_ptr<const Executable> epilogue;
  std::span<const Entry> tiles;
  int left;
  int right;
  int elementBytes;
};

class Run {
 public:
  Run(const Product& product, const Word* arguments, std::byte* scratch)
      : product_(product),
        kernel_(product.kernel),
        parameters_(arguments + kernel_.buffers.size()),
        layout_(kernel_, product.right, parameters_),
        blocks_(kernel_, arguments, scratch + layout_.blocks),
        extents_(blocks_.extents),
        scratch_(scratch),
        row_(kernel_.parallelCount - 2),
        column_(row_ + 1) {}

  void cover(int32_t begin, int32_t end) {
    for (int axis = 1; axis <= column_; ++axis) {
      if (extents_[axis] == 0) return;
    }
    extents_[0] = end;
    const int first = layout_.firstRowAxis;
    for (Position group{begin}; group[0] < end; blocks_.advance(group, 0, first - 1, 1)) {
      int64_t rowCount = extents_[first] - group[first];
      for (int axis = first + 1; axis <= row_; ++axis) rowCount *= extents_[axis];
      coverGroup(group, rowCount);
      if (first == 0) return;
    }
  }

 private:
  int64_t countTerms(int32_t piece) {
    if (kernel_.splitTotal) {
      const int64_t length = kernel_.extents[column_ + 1].constant();
      const int64_t left = sizeOf(*kernel_.splitTotal, parameters_) - (piece * length);
      extents_[column_ + 1] = std::clamp<int64_t>(left, 0, length);
    }
    int64_t count = 1;
    for (int axis = column_ + 1; axis < kernel_.axisCount(); ++axis) count *= extents_[axis];
    return count;
  }

  void coverGroup(const Position& start, int64_t rowCount) {
    const int64_t termCount = countTerms(start[0]);
    const int64_t termBlocks = (termCount + layout_.terms - 1) / layout_.terms;
    for (int32_t column = 0; column < extents_[column_]; column += columnCount_) {
      columnCount_ = std::min(layout_.columns, extents_[column_] - column);
      Position block = start;
      block[column_] = column;
      for (int64_t done = 0; done < rowCount; done += rowCount_) {
        rowCount_ = static_cast<int>(std::min<int64_t>(layout_.rows, rowCount - done));
        findRows(block);
        if (termBlocks == 0) std::memset(scratch_ + layout_.sums, 0, rowCount_ * layout_.rowBytes);
        Position term{};
        for (int64_t index = 0; index < termBlocks; ++index) {
          if (done == 0 || termBlocks > 1) {
            findTerms(term, (termCount + index) / termBlocks);
            pack(blocks_.addressAt(product_.right, block));
          }
          multiply((layout_.hasTotals ? index % blocksPerTotal : index) > 0);
          if (layout_.hasTotals && ((index + 1) % blocksPerTotal == 0 || index + 1 == termBlocks)) {
            carryOver(index >= blocksPerTotal);
          }
        }
        finish(block);
      }
    }
  }

  void findRows(Position position) {
    const uint32_t step = blocks_.stepsOf(product_.left)[row_];
    for (int row = 0; row < rowCount_;) {
      const int count = std::min(rowCount_ - row, extents_[row_] - position[row_]);
      uint32_t address = blocks_.addressAt(product_.left, position);
      for (const int end = row + count; row < end; ++row, address += step) leftRows_[row] = address;
      blocks_.advance(position, 0, row_, count);
    }
    // A tile may be taller than the rows that are left.
    std::fill_n(&leftRows_[rowCount_], tallestTile, leftRows_[0]);
  }

  void findTerms(Position& position, int64_t count) {
    const int last = kernel_.axisCount() - 1;
    termCount_ = static_cast<int>(count);
    for (int term = 0; term < termCount_;) {
      const int length = std::min(termCount_ - term, extents_[last] - position[last]);
      for (const int side : {0, 1}) {
        const uint32_t* steps = blocks_.stepsOf(side == 0 ? product_.left : product_.right);
        uint32_t offset = 0;
        for (int axis = column_ + 1; axis <= last; ++axis) offset += steps[axis] * position[axis];
        const uint32_t step = steps[last];
        int32_t* offsets = &offsets_[side][term];
        for (int index = 0; index < length; ++index, offset += step) offsets[index] = offset;
        hasAdjacentTerms_[side] = term == 0 && std::cmp_equal(step, product_.elementBytes);
      }
      term += length;
      blocks_.advance(position, column_ + 1, last, length);
    }
  }

  void pack(uint32_t right) {
    const uint32_t columnStep = blocks_.stepsOf(product_.right)[column_];
    const int width = panelBytes / product_.elementBytes;
    tilesInPlace_ = layout_.readsInPlace ? columnCount_ / width : 0;
    right_ = right + offsets_[1][0];
    const int first = tilesInPlace_ * width;
    if (first == columnCount_) return;
    packPanels({pointerTo(right + (first * columnStep)), offsets_[1].data(), termCount_,
                columnCount_ - first, static_cast<int32_t>(columnStep), hasAdjacentTerms_[1]},
               product_.elementBytes, scratch_);
  }

  void multiply(bool accumulates) {
    const int vectors = (columnCount_ * product_.elementBytes + vectorBytes - 1) / vectorBytes;
    TileJob job{.firstTerm = static_cast<uint32_t>(offsets_[0][0]),
                .leftOffsets = addressOf(offsets_[0].data()),
                .termCount = static_cast<uint32_t>(termCount_),
                .resultRowStep = static_cast<uint32_t>(layout_.rowBytes),
                .accumulates = accumulates ? 1U : 0U};
    TileShape shape{.height = static_cast<int>(product_.tiles.size() / shapesPerHeight) - 1,
                    .isIndexed = !hasAdjacentTerms_[0]};
    const int bandsPerCall = 1 + (stepsPerCall / (termCount_ * vectors));
    for (int row = 0; row < rowCount_;) {
      while (shape.height > 0 && tileHeights[shape.height - 1] >= rowCount_ - row) --shape.height;
      const int height = tileHeights[shape.height];
      std::byte* sums = scratch_ + layout_.sums + (row * layout_.rowBytes);
      job.leftRows = addressOf(&leftRows_[row]);
      row += height * std::clamp((rowCount_ - row) / height, 1, bandsPerCall);
      job.leftRowsEnd = addressOf(leftRows_.data() + row);
      const auto runTiles = [&](uint32_t right, int count, int tileWidth) {
        shape.vectors = tileWidth;
        const Entry tile =
            tileWidth == wideTile.vectors ? product_.tiles.back() : product_.tiles[shape.number()];
        if (count > 0) tile(&job, static_cast<int32_t>(right), count, sums);
        sums += count * tileWidth * vectorBytes;
      };
      constexpr int panelsPerWide = wideTile.vectors / tileVectors;
      const int wide = height == 1 && !shape.isIndexed ? tilesInPlace_ / panelsPerWide : 0;
      job.rightTermStep = blocks_.stepsOf(product_.right)[column_ + 1];
      job.rightTileStep = panelsPerWide * panelBytes;
      runTiles(right_, wide, wideTile.vectors);
      job.rightTileStep = panelBytes;
      runTiles(right_ + (wide * panelsPerWide * panelBytes), tilesInPlace_ - (wide * panelsPerWide),
               tileVectors);
      job.rightTermStep = panelBytes;
      job.rightTileStep = panelBytes * termCount_;
      const int packed = (vectors / tileVectors) - tilesInPlace_;
      runTiles(addressOf(scratch_), packed, tileVectors);
      runTiles(addressOf(scratch_) + (packed * job.rightTileStep), vectors % tileVectors, 1);
    }
  }

  // Leaves the totals so far in the sums, too.
  void carryOver(bool accumulates) {
    auto* sums = reinterpret_cast<float*>(scratch_ + layout_.sums);
    auto* totals = reinterpret_cast<double*>(scratch_ + layout_.totals);
    const size_t count = rowCount_ * layout_.rowBytes / sizeof(float);
    for (size_t index = 0; index < count; ++index) {
      totals[index] = (accumulates ? totals[index] : 0) + sums[index];
      sums[index] = static_cast<float>(totals[index]);
    }
  }

  // Runs the epilogue, and moves `position` on to the next block's first row.
  void finish(Position& position) {
    for (int row = 0; row < rowCount_;) {
      const int count = std::min(rowCount_ - row, extents_[row_] - position[row_]);
      blocks_.aim(position, count, columnCount_, layout_.rowBytes / product_.elementBytes);
      blocks_.stage(product_.left, scratch_ + layout_.sums + (row * layout_.rowBytes));
      blocks_.run(*product_.epilogue);
      row += count;
      blocks_.advance(position, 0, row_, count);
    }
  }

  const Product& product_;
  const Kernel& kernel_;
  const Word* parameters_;
  MatmulLayout layout_;
  Blocks blocks_;
  Position& extents_;
  std::byte* scratch_;
  int row_;
  int column_;

  // The current block. Pairs hold the left operand's entry, then the right one's.
  int rowCount_ = 0;
  int columnCount_ = 0;
  int termCount_ = 0;
  int tilesInPlace_ = 0;
  uint32_t right_ = 0;
  std::array<bool, 2> hasAdjacentTerms_{};
  std::array<uint32_t, blockRows + tallestTile> leftRows_;
  std::array<std::array<int32_t, blockTerms>, 2> offsets_;
};

class TiledMatmul final : public Executable {
 public:
  explicit TiledMatmul(Product product) : product_(std::move(product)) {}

  [[nodiscard]] size_t scratchBytes(std::span<const Word> parameters) const override {
    return MatmulLayout(product_.kernel, product_.right, parameters.data()).blocks +
           Blocks::scratchBytes(product_.kernel);
  }

  void run(const Word* arguments, int32_t begin, int32_t end, std::byte* scratch) const override {
    Run(product_, arguments, scratch).cover(begin, end);
  }

 private:
  Product product_;
};

}  // namespace

std::shared_ptr<const Executable> tiledMatmul(const Kernel& matmul,
                                              std::shared_ptr<const Executable> epilogue,
                                              std::span<const Entry> tiles) {
  return std::make_shared<TiledMatmul>(Product{matmul, std::move(epilogue), tiles,
                                               factorOf(matmul, 0), factorOf(matmul, 1),
                                               byteSize(contractionOf(matmul).type)});
}

}  // namespace treejit::wasm
