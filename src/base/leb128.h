// Unsigned LEB128: seven bits in each byte, low bits first.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace treejit {

void appendLeb128(std::string& out, uint64_t number);
// Takes a number off the front. Gives none if the bytes end first, or it has over `mostBytes`.
std::optional<uint64_t> takeLeb128(std::string_view& bytes, unsigned mostBytes = 10);

}  // namespace treejit
