// Quantities as people read them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace treejit {

// "1,234,567".
std::string groupedText(int64_t count);
// "12,000 leaves".
std::string countText(int64_t count, std::string_view singular, std::string_view plural);
// "512 B", "1.5 KiB".
std::string bytesText(int64_t bytes);
// "800 ns", "12.5 µs", "3.1 ms", "2 s".
std::string durationText(double milliseconds);
// With JavaScript's names for NaN and the infinities.
std::string roundedText(double value, int digits);

}  // namespace treejit
