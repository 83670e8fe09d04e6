// The innermost loops of matrix arithmetic, for the processor at hand.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "spec/dtype.h"

namespace treejit::cpu {

#ifdef __wasm__
constexpr int tileRows = 4;
#else
constexpr int tileRows = 6;
#endif

// The product of a few rows of A and one packed panel of B.
struct Tile {
  // The address of each row. Element k lies `offsets[k]` bytes further on.
  std::array<int64_t, tileRows> rows{};
  const ptrdiff_t* offsets = nullptr;
  int depth = 0;
  // `depth` rows of `TileCode::columns` elements.
  const std::byte* panel = nullptr;
  std::byte* result = nullptr;
  size_t resultRowBytes = 0;
  bool accumulates = false;
};

struct TileCode {
  int columns = 0;
  void (*multiply)(const Tile& tile) = nullptr;
  // Makes a panel of `columns` elements from each of `depth` places, filled up with zeros.
  void (*pack)(std::byte* panel, int64_t address, const ptrdiff_t* offsets, int depth,
               ptrdiff_t stride, int columns) = nullptr;
};

// Narrow results get narrow tiles.
TileCode findTileCode(DType type, int64_t columns);

// target[j] -= the sum of factors[k] * rows[k * stride + j], for k < count and j < length.
void subtractRows(double* target, const double* rows, size_t stride, const double* factors,
                  size_t count, size_t length);

}  // namespace treejit::cpu
