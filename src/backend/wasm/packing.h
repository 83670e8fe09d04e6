// Copies part of a product's right operand into the order in which tiles read it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace treejit::wasm {

// Element (term, column) is at `source + offsets[term] + column * columnStep`, in bytes.
struct Packing {
  const std::byte* source;
  const int32_t* offsets;
  int termCount;
  int columnCount;
  int32_t columnStep;
  // Whether the terms of a column follow each other.
  bool hasAdjacentTerms;
};

// Writes a panel for each tile's worth of columns, term by term. The last is padded with zeros.
void packPanels(const Packing& packing, int elementBytes, std::byte* panels);

}  // namespace treejit::wasm
