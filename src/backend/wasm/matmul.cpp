#include "backend/wasm/matmul.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "backend/wasm/matmul_parts.h"
#include "backend/wasm/packing.h"
#include "backend/wasm/tiles.h"

namespace treejit::wasm {
namespace {

using kernel::Access;
using kernel::Kernel;
using kernel::Word;

// A tile's rows of the left operand stay in the first cache level, and the packed panels and the
// sums in the second.
constexpr int blockTerms = 256;
constexpr int blockRows = 44 * tileHeight;
// With a single block of terms nothing is packed again, so the sums can stay in the first level.
constexpr int shortBlockBytes = 16384;
constexpr int panelBytes = tileVectors * vectorBytes;

using Position = std::array<int32_t, kernel::maxLoopAxes>;

uint32_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

int32_t sizeOf(const Dim& dim, const Word* parameters) {
  return static_cast<int32_t>(dim.isConstant() ? dim.constant() : parameters[*dim.asSymbol()]);
}

struct Product {
  Kernel kernel;
  std::shared_ptr<const Executable> epilogue;
  std::span<const Entry> tiles;
  size_t left;
  size_t right;
  int elementBytes;

  [[nodiscard]] size_t wordCount() const {
    return kernel.accesses.size() + 1 + kernel.parameterCount + kernel.parallelCount +
           static_cast<int>(BlockParameter::Count);
  }
};

// Where the parts of the scratch start, in bytes. The packed panels come first.
struct Layout {
  Layout(const Product& product, const Word* parameters) {
    const Kernel& kernel = product.kernel;
    const auto positions = [&](int from, int to, int64_t most) {
      int64_t count = 1;
      for (; from < to; ++from)
        count = std::min(count * sizeOf(kernel.extents[from], parameters), most);
      return static_cast<size_t>(count);
    };
    const int column = kernel.parallelCount - 1;
    rowBytes =
        (positions(column, column + 1, blockColumns) * product.elementBytes + panelBytes - 1) &
        -panelBytes;
    sums = rowBytes * positions(column + 1, kernel.axisCount(), blockTerms);
    words = sums + (rowBytes * (positions(0, column, blockRows) + tileHeight));
    steps = words + (product.wordCount() * sizeof(Word));
    end = steps + (kernel.accesses.size() * (kernel.axisCount() + 1) * sizeof(uint32_t));
  }

  size_t rowBytes;
  size_t sums;
  size_t words;
  size_t steps;
  size_t end;
};

// One call. Batch axes along which the right operand stands still just add rows to a block.
class Run {
 public:
  Run(const Product& product, const Word* arguments, std::byte* scratch)
      : product_(product),
        kernel_(product.kernel),
        parameters_(arguments + kernel_.buffers.size()),
        layout_(product, parameters_),
        scratch_(scratch),
        words_(reinterpret_cast<Word*>(scratch + layout_.words)),
        steps_(reinterpret_cast<uint32_t*>(scratch + layout_.steps)),
        axisCount_(kernel_.axisCount()),
        row_(kernel_.parallelCount - 2),
        column_(row_ + 1) {
    for (int axis = 0; axis < axisCount_; ++axis)
      extents_[axis] = sizeOf(kernel_.extents[axis], parameters_);
    uint32_t* step = steps_;
    for (const Access& access : kernel_.accesses) {
      const uint32_t size = byteSize(kernel_.buffers[access.buffer]);
      for (const Dim& stride : access.strides) *step++ = size * sizeOf(stride, parameters_);
      *step++ = arguments[access.buffer] + (size * sizeOf(access.offset, parameters_));
    }
    std::copy_n(parameters_, kernel_.parameterCount, words_ + kernel_.accesses.size() + 1);
  }

  void cover(int32_t begin, int32_t end) {
    for (int axis = 1; axis <= column_; ++axis) {
      if (extents_[axis] == 0) return;
    }
    extents_[0] = end;
    Position group{begin};
    while (group[0] < end) {
      // The rows that share a right operand differ only along `shared` and the axes after it.
      int shared = row_;
      while (shared > (kernel_.splitTotal ? 1 : 0) && stepsOf(product_.right)[shared - 1] == 0)
        --shared;
      int64_t rowCount = extents_[shared] - group[shared];
      for (int axis = shared + 1; axis <= row_; ++axis) rowCount *= extents_[axis];
      coverGroup(group, rowCount);
      if (shared == 0) return;
      advance(group, 0, shared - 1, 1);
    }
  }

 private:
  // The steps along each axis in bytes, then the address at the origin.
  [[nodiscard]] const uint32_t* stepsOf(size_t access) const {
    return steps_ + (access * (axisCount_ + 1));
  }

  [[nodiscard]] uint32_t addressAt(size_t access, const Position& position) const {
    const uint32_t* steps = stepsOf(access);
    uint32_t address = steps[axisCount_];
    for (int axis = 0; axis <= column_; ++axis) address += steps[axis] * position[axis];
    return address;
  }

  // Moves along `axis`, at most to its end, and carries into the axes before it up to `first`.
  void advance(Position& position, int first, int axis, int32_t count) const {
    position[axis] += count;
    for (; axis > first && position[axis] == extents_[axis]; --axis) {
      position[axis] = 0;
      ++position[axis - 1];
    }
  }

  int64_t countTerms(int32_t piece) {
    if (kernel_.splitTotal) {
      const int64_t length = kernel_.extents[column_ + 1].constant();
      extents_[column_ + 1] = std::clamp<int64_t>(
          sizeOf(*kernel_.splitTotal, parameters_) - (piece * length), 0, length);
    }
    int64_t count = 1;
    for (int axis = column_ + 1; axis < axisCount_; ++axis) count *= extents_[axis];
    return count;
  }

  void coverGroup(const Position& start, int64_t rowCount) {
    const int64_t termCount = countTerms(start[0]);
    const int64_t termBlocks = (termCount + blockTerms - 1) / blockTerms;
    int mostRows = blockRows;
    if (termBlocks <= 1) {
      mostRows = std::clamp<int>(shortBlockBytes / layout_.rowBytes / tileHeight * tileHeight,
                                 tileHeight, blockRows);
    }
    // One row of tiles reads each element once, so a copy would gain nothing.
    readsInPlace_ = rowCount <= tileHeight && axisCount_ == column_ + 2 &&
                    stepsOf(product_.right)[column_] == product_.elementBytes + 0U;
    for (int32_t column = 0; column < extents_[column_]; column += blockColumns) {
      columnCount_ = std::min(blockColumns, extents_[column_] - column);
      Position block = start;
      block[column_] = column;
      for (int64_t done = 0; done < rowCount; done += mostRows) {
        rowCount_ = static_cast<int>(std::min<int64_t>(mostRows, rowCount - done));
        findRows(block);
        if (termBlocks == 0) std::memset(scratch_ + layout_.sums, 0, rowCount_ * layout_.rowBytes);
        Position term{};
        for (int64_t index = 0; index < termBlocks; ++index) {
          if (done == 0 || termBlocks > 1) {
            findTerms(term, (termCount + index) / termBlocks);
            pack(addressAt(product_.right, block));
          }
          multiply(index > 0);
        }
        finish(block);
      }
    }
  }

  void findRows(Position position) {
    const uint32_t step = stepsOf(product_.left)[row_];
    for (int row = 0; row < rowCount_;) {
      const int count = std::min(rowCount_ - row, extents_[row_] - position[row_]);
      uint32_t address = addressAt(product_.left, position);
      for (const int end = row + count; row < end; ++row, address += step) leftRows_[row] = address;
      advance(position, 0, row_, count);
    }
    // A tile may be taller than the rows that are left.
    std::fill_n(&leftRows_[rowCount_], tileHeight, leftRows_[0]);
  }

  void findTerms(Position& position, int64_t count) {
    const int last = axisCount_ - 1;
    termCount_ = static_cast<int>(count);
    int runs = 0;
    for (int term = 0; term < termCount_; ++runs) {
      const int length = std::min(termCount_ - term, extents_[last] - position[last]);
      for (const int side : {0, 1}) {
        const uint32_t* steps = stepsOf(side == 0 ? product_.left : product_.right);
        uint32_t offset = 0;
        for (int axis = column_ + 1; axis <= last; ++axis) offset += steps[axis] * position[axis];
        const uint32_t step = steps[last];
        int32_t* offsets = &offsets_[side][term];
        for (int index = 0; index < length; ++index, offset += step) offsets[index] = offset;
        hasAdjacentTerms_[side] = runs == 0 && step == product_.elementBytes + 0U;
      }
      term += length;
      advance(position, column_ + 1, last, length);
    }
  }

  void pack(uint32_t right) {
    const uint32_t columnStep = stepsOf(product_.right)[column_];
    const int width = panelBytes / product_.elementBytes;
    tilesInPlace_ = readsInPlace_ ? columnCount_ / width : 0;
    right_ = right + offsets_[1][0];
    const int first = tilesInPlace_ * width;
    packPanels({reinterpret_cast<const std::byte*>(uintptr_t{right + (first * columnStep)}),
                offsets_[1].data(), termCount_, columnCount_ - first,
                static_cast<int32_t>(columnStep), hasAdjacentTerms_[1]},
               product_.elementBytes, scratch_);
  }

  void multiply(bool accumulates) {
    const int vectors = ((columnCount_ * product_.elementBytes + vectorBytes - 1) / vectorBytes);
    TileJob job{.leftOffsets = addressOf(offsets_[0].data()),
                .termCount = static_cast<uint32_t>(termCount_),
                .resultRowStep = static_cast<uint32_t>(layout_.rowBytes),
                .accumulates = accumulates ? 1U : 0U};
    TileShape shape{.height = tileHeights.size() - 1, .isIndexed = !hasAdjacentTerms_[0]};
    const uint32_t firstTerm = shape.isIndexed ? 0 : offsets_[0][0];
    for (int row = 0; row < rowCount_; row += tileHeight) {
      while (shape.height > 0 && tileHeights[shape.height - 1] >= rowCount_ - row) --shape.height;
      for (int index = 0; index < tileHeight; ++index)
        job.leftRows[index] = leftRows_[row + index] + firstTerm;
      std::byte* sums = scratch_ + layout_.sums + (row * layout_.rowBytes);
      const auto runTiles = [&](uint32_t right, int count, int tileWidth) {
        shape.vectors = tileWidth;
        if (count > 0)
          product_.tiles[shape.number()](&job, static_cast<int32_t>(right), count, sums);
        sums += count * panelBytes;
      };
      job.rightTermStep = stepsOf(product_.right)[column_ + 1];
      job.rightTileStep = panelBytes;
      runTiles(right_, tilesInPlace_, tileVectors);
      job.rightTermStep = panelBytes;
      job.rightTileStep = panelBytes * termCount_;
      const int packed = (vectors / tileVectors) - tilesInPlace_;
      runTiles(addressOf(scratch_), packed, tileVectors);
      runTiles(addressOf(scratch_) + (packed * job.rightTileStep), vectors % tileVectors, 1);
    }
  }

  // Runs the epilogue, and moves `position` on to the next block's first row.
  void finish(Position& position) {
    const size_t accessCount = kernel_.accesses.size();
    Word* positions = words_ + accessCount + 1 + kernel_.parameterCount;
    Word* block = positions + kernel_.parallelCount;
    block[static_cast<int>(BlockParameter::Columns)] = columnCount_;
    block[static_cast<int>(BlockParameter::RowStride)] = layout_.rowBytes / product_.elementBytes;
    for (int row = 0; row < rowCount_;) {
      const int count = std::min(rowCount_ - row, extents_[row_] - position[row_]);
      for (size_t access = 0; access < accessCount; ++access)
        words_[access] = addressAt(access, position);
      words_[accessCount] = addressOf(scratch_ + layout_.sums + (row * layout_.rowBytes));
      for (int axis = 0; axis <= column_; ++axis) positions[axis] = position[axis];
      block[static_cast<int>(BlockParameter::Rows)] = count;
      product_.epilogue->run(words_, 0, count, nullptr);
      row += count;
      advance(position, 0, row_, count);
    }
  }

  const Product& product_;
  const Kernel& kernel_;
  const Word* parameters_;
  Layout layout_;
  std::byte* scratch_;
  Word* words_;
  uint32_t* steps_;
  int axisCount_;
  int row_;
  int column_;
  Position extents_;

  // The current block. Pairs hold the left operand's entry, then the right one's.
  int rowCount_ = 0;
  int columnCount_ = 0;
  int termCount_ = 0;
  bool readsInPlace_ = false;
  int tilesInPlace_ = 0;
  uint32_t right_ = 0;
  std::array<bool, 2> hasAdjacentTerms_{};
  std::array<uint32_t, blockRows + tileHeight> leftRows_;
  std::array<std::array<int32_t, blockTerms>, 2> offsets_;
};

class TiledMatmul final : public Executable {
 public:
  explicit TiledMatmul(Product product) : product_(std::move(product)) {}

  [[nodiscard]] size_t scratchBytes(std::span<const Word> parameters) const override {
    return Layout(product_, parameters.data()).end;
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
  const kernel::Instruction& contraction = contractionOf(matmul);
  const auto accessOf = [&](int side) {
    return static_cast<size_t>(matmul.body[contraction.operands[side]].immediate);
  };
  return std::make_shared<TiledMatmul>(Product{matmul, std::move(epilogue), tiles, accessOf(0),
                                               accessOf(1), byteSize(contraction.type)});
}

}  // namespace treejit::wasm
