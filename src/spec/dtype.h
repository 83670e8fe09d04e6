// Element types and how they combine.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace treejit {

// The numbering is shared with JavaScript and with stored files: append only.
enum class DType : uint8_t {
  Bool,
  UInt8,
  Int32,
  UInt32,
  Int64,
  Float32,
  Float64,
  Complex64,
  Complex128,
  // For storage and astype only.
  Int8,
  Int16,
  UInt16,
  UInt64,
  Float16,
  BFloat16,
};
constexpr int dtypeCount = 15;

enum class DTypeKind : uint8_t { Bool, Unsigned, Signed, Float, Complex };

std::string_view dtypeName(DType dtype);
std::optional<DType> dtypeNamed(std::string_view name);
int byteSize(DType dtype);
DTypeKind kindOf(DType dtype);

inline bool isFloat(DType dtype) { return kindOf(dtype) == DTypeKind::Float; }
inline bool isComplex(DType dtype) { return kindOf(dtype) == DTypeKind::Complex; }
inline bool isInexact(DType dtype) { return kindOf(dtype) >= DTypeKind::Float; }
inline bool isSigned(DType dtype) { return kindOf(dtype) == DTypeKind::Signed; }
inline bool isInteger(DType dtype) {
  return isSigned(dtype) || kindOf(dtype) == DTypeKind::Unsigned;
}
inline bool isStorageOnly(DType dtype) { return dtype >= DType::Int8; }

// The dtype of a complex number's parts; any other dtype is its own.
DType realPartOf(DType dtype);
DType complexOf(DType part);

// The result of mixing two arithmetic dtypes, as in JAX with 64-bit types on.
DType promote(DType left, DType right);

}  // namespace treejit
