#include "nest/unicode.h"

#include <bit>
#include <cstdint>

namespace treejit {

void appendCodePoint(std::string& out, char32_t codePoint) {
  if (codePoint < 0x80) {
    out += static_cast<char>(codePoint);
    return;
  }
  unsigned following = 1U + (codePoint >= 0x800 ? 1U : 0U) + (codePoint >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xFF80U >> following) | (codePoint >> (6 * following)));
  while (following-- > 0) {
    out += static_cast<char>(0x80U | ((codePoint >> (6 * following)) & 0x3FU));
  }
}

char32_t takeCodePoint(std::string_view& text) {
  constexpr char32_t replacement = 0xFFFD;
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  const auto length = static_cast<unsigned>(std::countl_one(lead));
  if (length == 0) return lead;
  if (length == 1 || length > 4) return replacement;
  char32_t codePoint = lead & (0x7FU >> length);
  for (unsigned taken = 1; taken < length; ++taken) {
    if (text.empty() || (static_cast<uint8_t>(text.front()) & 0xC0U) != 0x80) return replacement;
    codePoint = (codePoint << 6U) | (static_cast<uint8_t>(text.front()) & 0x3FU);
    text.remove_prefix(1);
  }
  return codePoint <= maxCodePoint ? codePoint : replacement;
}

}  // namespace treejit
