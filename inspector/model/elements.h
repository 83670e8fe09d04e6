// A tensor's elements in memory, and what the tensor view works out from them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/outline.h"

namespace treejit::inspector {

struct Elements {
  DType dtype = DType::Float32;
  std::vector<int64_t> shape;
  // In C order.
  std::string bytes;

  [[nodiscard]] int64_t count() const { return std::ssize(bytes) / byteSize(dtype); }
  // A complex number gives its magnitude, or NaN if either part is.
  void readNumbers(int64_t first, std::span<double> out) const;
  // The shortest text that tells it from its neighbours in the dtype; 64-bit integers in full.
  [[nodiscard]] std::string exactText(int64_t index) const;
};

// Of a tensor, or of a rectangular array of numbers. Throws if the file's bytes are broken.
std::optional<Elements> elementsAt(const Outline& outline, NodeId node);

// Only the counts cover elements that are not finite.
struct Statistics {
  int64_t finiteCount = 0;
  int64_t nanCount = 0;
  int64_t infinityCount = 0;
  int64_t zeroCount = 0;
  double lowest = 0;
  double highest = 0;
  double mean = 0;
  // Of the population.
  double deviation = 0;
  // Equal bins from `lowest` to `highest`. A few consecutive integers get one each.
  std::vector<int64_t> histogram;
  bool hasIntegerBins = false;
};

Statistics statisticsOf(const Elements& elements);

// Part of a matrix that starts at element `first` and has `rowLength` columns, cut into blocks.
struct BlockGrid {
  int64_t first = 0;
  int64_t rowLength = 1;
  std::array<int64_t, 2> start{};
  std::array<int64_t, 2> size{};
  std::array<int64_t, 2> block{1, 1};

  [[nodiscard]] int64_t cells(size_t axis) const {
    return (size[axis] + block[axis] - 1) / block[axis];
  }
  bool operator==(const BlockGrid&) const = default;
};

// For each block, row by row, its most extreme element, so that no outlier or NaN is averaged away.
struct Extreme {
  double value = 0;
  int64_t index = -1;
};
std::vector<Extreme> extremesOf(const Elements& elements, const BlockGrid& grid);

}  // namespace treejit::inspector
