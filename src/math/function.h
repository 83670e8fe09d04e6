// The elementary functions, by number. evaluate.h holds their definitions.
#pragma once

#include <cstdint>
#include <string_view>

namespace treejit::math {

// Saved kernels hold these numbers: append only.
enum class Function : uint8_t {
  Exp,
  Expm1,
  Log,
  Log1p,
  Log2,
  Log10,
  Sin,
  Cos,
  Tan,
  Asin,
  Acos,
  Atan,
  Sinh,
  Cosh,
  Tanh,
  Asinh,
  Acosh,
  Atanh,
  Erf,
  Erfc,
  Erfinv,
  Lgamma,
  Digamma,
  Pow,
  Fmod,  // Exact, with the dividend's sign, as in C.
  Atan2,
  Hypot,
  FloorDivide,
};
constexpr int functionCount = static_cast<int>(Function::FloorDivide) + 1;

std::string_view functionName(Function function);
// 1 or 2.
int operandCount(Function function);

}  // namespace treejit::math
