#include "backend/wasm/matmul_layout.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "backend/wasm/blocks.h"
#include "backend/wasm/tiles.h"

namespace treejit::wasm {
namespace {

// A multiple of every tile height.
constexpr int rowMultiple = 12;
// With a single block of terms nothing is packed again, so the sums can stay in the first level.
constexpr int shortBlockBytes = 16384;
// A right operand that is read in place goes by in few long rows, which the processor prefetches.
constexpr int streamedTerms = 32;
// Rows that lie a multiple of this apart share cache sets, which hold only a few of them.
constexpr int collidingBytes = 2048;
constexpr int collidingTerms = 8;
constexpr int streamedColumns = 2048;

}  // namespace

MatmulLayout::MatmulLayout(const kernel::Kernel& kernel, int rightAccess,
                           const kernel::Word* parameters) {
  const int elementBytes = byteSize(kernel.buffers[kernel.accesses[rightAccess].buffer]);
  const auto positions = [&](int from, int to) {
    int64_t count = 1;
    for (; from < to; ++from) {
      count = std::min<int64_t>(count * sizeOf(kernel.extents[from], parameters), INT32_MAX);
    }
    return static_cast<int>(count);
  };
  const std::vector<Dim>& right = kernel.accesses[rightAccess].strides;
  const int column = kernel.parallelCount - 1;
  firstRowAxis = column - 1;
  while (firstRowAxis > (kernel.splitTotal ? 1 : 0) && right[firstRowAxis - 1] == 0) --firstRowAxis;
  const int rowCount = positions(firstRowAxis, column);
  const int columnCount = positions(column, column + 1);
  const int termCount = positions(column + 1, kernel.axisCount());
  // Copying gains nothing if each element is read once or twice, or if all stay in cache anyway.
  const int64_t termBytes = int64_t{elementBytes} * std::abs(sizeOf(right.back(), parameters));
  const bool isSmall = termCount <= shortBlockBytes / std::max<int64_t>(termBytes, 1);
  readsInPlace = kernel.axisCount() == column + 2 && right[column] == 1 &&
                 (rowCount <= rowMultiple || isSmall);
  const bool streams = readsInPlace && !isSmall && columnCount > shortRow;
  const int period = rowCount > 1 ? collidingBytes : 2 * collidingBytes;
  const int streamed = termBytes % period == 0 ? collidingTerms : streamedTerms;
  terms = std::min(streams ? streamed : blockTerms, std::max(termCount, 1));
  columns = std::min(streams ? streamedColumns : blockColumns, std::max(columnCount, 1));
  rowBytes = (columns * elementBytes + panelBytes - 1) & -panelBytes;
  rows = blockRows;
  if (termCount <= terms)
    rows = std::clamp(shortBlockBytes / rowBytes / rowMultiple * rowMultiple, rowMultiple, rows);
  rows = std::min(rows, rowCount);
  hasTotals = elementBytes == sizeof(float) && termCount / terms >= blocksPerTotal;
  sums = rowBytes * terms;
  totals = sums + (rowBytes * (rows + tallestTile));
  blocks = totals + (hasTotals ? 2 * rowBytes * rows : 0);
}

}  // namespace treejit::wasm
