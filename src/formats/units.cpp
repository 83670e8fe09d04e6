#include "formats/units.h"

#include <array>
#include <cmath>
#include <cstdio>

#include "base/text.h"

namespace treejit {

std::string groupedText(int64_t count) {
  std::string text = cat(count);
  const size_t sign = count < 0 ? 1 : 0;
  for (size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string countText(int64_t count, std::string_view singular, std::string_view plural) {
  return cat(groupedText(count), " ", count == 1 ? singular : plural);
}

std::string bytesText(int64_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return cat(roundedText(amount, amount >= 999.5 ? 4 : 3), " ", units[unit]);
}

std::string durationText(double milliseconds) {
  // Browsers round their clocks, by up to a millisecond.
  if (milliseconds == 0) return "≈ 0";
  constexpr std::array units{"ns", "µs", "ms", "s"};
  double amount = milliseconds * 1e6;
  size_t unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.size(); ++unit) amount /= 1000;
  return cat(roundedText(amount, amount >= 999.5 ? 6 : 3), " ", units[unit]);
}

std::string roundedText(double value, int digits) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%.*g", digits, value);
  return text.data();
}

}  // namespace treejit
