// How a product of given sizes is cut into blocks. The range of a call has no part in it, so it
// cannot change the order of a sum.
#pragma once

#include <cstddef>

#include "kernel/kernel.h"

namespace treejit::wasm {

// A tile's rows of the left operand stay in the first cache level, and the packed panels and the
// sums in the second. A product with no more columns than this always has them in one block.
constexpr int blockRows = 264;
constexpr int blockColumns = 256;
constexpr int blockTerms = 256;
// Float32 sums are carried over to float64 totals after this many blocks of terms.
constexpr int blocksPerTotal = 64;

// Up to this many columns, the rows of the right operand are too short to be worth streaming.
constexpr int shortRow = 64;

struct MatmulLayout {
  MatmulLayout(const kernel::Kernel& kernel, int rightAccess, const kernel::Word* parameters);

  // The right operand stands still along the axes from this one to the column: all count rows.
  int firstRowAxis;
  // Whether tiles read the right operand where it is.
  bool readsInPlace;
  bool hasTotals;
  // The most that a block has.
  int rows;
  int columns;
  int terms;
  // From one row of sums to the next.
  int rowBytes;
  // Where the parts of the scratch start. The packed panels come first.
  size_t sums;
  size_t totals;
  size_t blocks;
};

}  // namespace treejit::wasm
