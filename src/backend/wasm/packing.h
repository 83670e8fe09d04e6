// Copies blocks of operands into the order in which emitted code reads them. Steps are in bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace treejit::wasm {

struct RowCopy {
  const std::byte* source;
  ptrdiff_t sourceStep;
  std::byte* target;
  ptrdiff_t targetStep;
};

// Makes each of the source's dense rows a column of the target.
void transposeBlock(const RowCopy& copy, int rowCount, int rowLength, int elementBytes);

// Part of a product's right operand. An element is at `source + offsets[term] + column *
// columnStep`.
struct Packing {
  const std::byte* source;
  const int32_t* offsets;
  int termCount;
  int columnCount;
  int32_t columnStep;
  // Whether the terms of a column follow each other.
  bool hasAdjacentTerms;
};

// Writes a panel for each tile's worth of columns, term by term. The last is filled up with
// zeros or with other elements.
void packPanels(const Packing& packing, int elementBytes, std::byte* panels);

}  // namespace treejit::wasm
