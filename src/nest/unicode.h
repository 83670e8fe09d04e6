// Code points to and from UTF-8. Lone surrogates pass, so that distinct JavaScript keys stay so.
#pragma once

#include <string>
#include <string_view>

namespace treejit {

constexpr char32_t maxCodePoint = 0x10FFFF;

void appendCodePoint(std::string& out, char32_t codePoint);

// Removes the first code point of a text that is not empty. A stray byte gives U+FFFD.
char32_t takeCodePoint(std::string_view& text);

}  // namespace treejit
