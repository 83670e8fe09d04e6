#include "math/function.h"

#include <array>
#include <cstddef>

namespace treejit::math {
namespace {

struct Entry {
  std::string_view name;
  int operandCount = 1;
};

constexpr auto entries = std::to_array<Entry>({
    {"exp"},     {"expm1"},    {"log"},      {"log1p"},          {"log2"},    {"log10"},
    {"sin"},     {"cos"},      {"tan"},      {"asin"},           {"acos"},    {"atan"},
    {"sinh"},    {"cosh"},     {"tanh"},     {"asinh"},          {"acosh"},   {"atanh"},
    {"erf"},     {"erfc"},     {"erfinv"},   {"lgamma"},         {"digamma"}, {"pow", 2},
    {"fmod", 2}, {"atan2", 2}, {"hypot", 2}, {"floorDivide", 2},
});
static_assert(entries.size() == functionCount);

}  // namespace

std::string_view functionName(Function function) {
  return entries[static_cast<size_t>(function)].name;
}

int operandCount(Function function) { return entries[static_cast<size_t>(function)].operandCount; }

}  // namespace treejit::math
