// Shapes and tensor types whose sizes may be symbolic. Tensors are dense and row-major.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "spec/dim.h"
#include "spec/dtype.h"

namespace treejit {

constexpr int maxRank = 16;
// Kernels address elements, and wasm addresses bytes, with 32 bits.
constexpr int64_t maxTensorBytes = (int64_t{1} << 31) - 1;

using Shape = std::vector<Dim>;

struct TensorType {
  DType dtype = DType::Float32;
  Shape shape;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  bool operator==(const TensorType&) const = default;
};

Dim elementCount(std::span<const Dim> shape);
// In elements.
std::vector<Dim> rowMajorStrides(std::span<const Dim> shape);
// "[n0, 4]" and "float32[n0, 4]".
std::string shapeText(std::span<const Dim> shape, std::span<const std::string> names = {});
std::string typeText(const TensorType& type, std::span<const std::string> names = {});

// The bytes of `count` elements; refuses more than `maxTensorBytes`.
int64_t checkedByteCount(DType dtype, int64_t count);
// Refuses a loop or stride of more elements than kernels can count.
void checkExtent(int64_t elements);

}  // namespace treejit
