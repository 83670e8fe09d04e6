#include "spec/dtype.h"

#include <algorithm>
#include <array>

namespace treejit {
namespace {

struct Description {
  std::string_view name;
  int bytes;
  DTypeKind kind;
};

constexpr std::array<Description, dtypeCount> descriptions{{
    {"bool", 1, DTypeKind::Bool},
    {"uint8", 1, DTypeKind::Unsigned},
    {"int32", 4, DTypeKind::Signed},
    {"uint32", 4, DTypeKind::Unsigned},
    {"int64", 8, DTypeKind::Signed},
    {"float32", 4, DTypeKind::Float},
    {"float64", 8, DTypeKind::Float},
    {"complex64", 8, DTypeKind::Complex},
    {"complex128", 16, DTypeKind::Complex},
    {"int8", 1, DTypeKind::Signed},
    {"int16", 2, DTypeKind::Signed},
    {"uint16", 2, DTypeKind::Unsigned},
    {"uint64", 8, DTypeKind::Unsigned},
    {"float16", 2, DTypeKind::Float},
    {"bfloat16", 2, DTypeKind::Float},
}};

const Description& describe(DType dtype) { return descriptions[static_cast<size_t>(dtype)]; }

}  // namespace

std::string_view dtypeName(DType dtype) { return describe(dtype).name; }
int byteSize(DType dtype) { return describe(dtype).bytes; }
DTypeKind kindOf(DType dtype) { return describe(dtype).kind; }

std::optional<DType> dtypeNamed(std::string_view name) {
  for (size_t index = 0; index < descriptions.size(); ++index) {
    if (descriptions[index].name == name) return static_cast<DType>(index);
  }
  return std::nullopt;
}

DType realPartOf(DType dtype) {
  if (dtype == DType::Complex64) return DType::Float32;
  return dtype == DType::Complex128 ? DType::Float64 : dtype;
}

DType complexOf(DType part) {
  return part == DType::Float64 ? DType::Complex128 : DType::Complex64;
}

DType promote(DType left, DType right) {
  // The enumeration is in promotion order, but for two pairs where neither holds the other.
  const auto [low, high] = std::minmax(left, right);
  if (low == DType::Int32 && high == DType::UInt32) return DType::Int64;
  if (low == DType::Float64 && high == DType::Complex64) return DType::Complex128;
  return high;
}

}  // namespace treejit
