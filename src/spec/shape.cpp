#include "spec/shape.h"

#include "base/checked.h"

namespace treejit {

Dim elementCount(std::span<const Dim> shape) {
  Dim count = 1;
  for (const Dim& dim : shape) count = count * dim;
  return count;
}

std::vector<Dim> rowMajorStrides(std::span<const Dim> shape) {
  std::vector<Dim> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  }
  return strides;
}

std::string shapeText(std::span<const Dim> shape, std::span<const std::string> names) {
  return cat("[", join(shape, ", ", [&](const Dim& dim) { return dim.text(names); }), "]");
}

std::string typeText(const TensorType& type, std::span<const std::string> names) {
  return cat(dtypeName(type.dtype), shapeText(type.shape, names));
}

int64_t checkedByteCount(DType dtype, int64_t count) {
  const int64_t bytes = checkedMultiply(count, byteSize(dtype));
  if (bytes > maxTensorBytes) {
    fail(ErrorKind::Limit, "a tensor of ", count, " ", dtypeName(dtype), " elements takes ", bytes,
         " bytes, and one tensor must stay under 2 GiB. Work in batches.");
  }
  return bytes;
}

void checkExtent(int64_t elements) {
  if (elements <= INT32_MAX) return;
  fail(ErrorKind::Limit, "an operation spans ", elements,
       " elements, and the limit is 2^31 - 1. Work in batches.");
}

}  // namespace treejit
