// The inner loops of matrix products. They depend on no kernel, so one copy serves all products,
// and the engine optimises it once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backend/wasm/assembler.h"
#include "backend/wasm/vector.h"

namespace treejit::wasm {

// A tile is the block of results that stays in registers. With six rows of two vectors, it and its
// operands take the 15 registers that engines have on x86-64. Without fused multiply-add, products
// need registers too, and tiles have at most four rows.
constexpr std::array<int, 4> tileHeights{1, 2, 4, 6};
constexpr int tallestTile = tileHeights.back();
constexpr int tileVectors = 2;
constexpr int panelBytes = tileVectors * vectorBytes;
constexpr int shapesPerHeight = 2 * tileVectors;

struct TileShape {
  // A position in `tileHeights`.
  int height = 0;
  int vectors = tileVectors;
  // Whether the left operand's elements are found through `leftOffsets`, or follow each other.
  bool isIndexed = false;

  [[nodiscard]] int number() const {
    return (((height * tileVectors) + vectors - 1) * 2) + (isIndexed ? 1 : 0);
  }
};

// A tile function takes (job, right, tile count, results) and computes so many tiles side by side,
// and then those below them. All addresses and steps are in bytes.
struct TileJob {
  // Where the list of the left operand's rows starts and ends. The last tile may read past its end.
  uint32_t leftRows;
  uint32_t leftRowsEnd;
  // Added to each row, unless the tile is indexed.
  uint32_t firstTerm;
  // The address of each term's distance from the start of its row.
  uint32_t leftOffsets;
  // At least 1.
  uint32_t termCount;
  uint32_t rightTermStep;
  uint32_t rightTileStep;
  uint32_t resultRowStep;
  // Whether to add to the results instead of replacing them.
  uint32_t accumulates;
};

// A lone row has registers for a wider tile, if its right operand is read in place.
constexpr TileShape wideTile{.vectors = 6};

// A function for each shape, in the order of their numbers, and then one for `wideTile`.
std::vector<Function> emitTiles(DType type, Features features);

}  // namespace treejit::wasm
