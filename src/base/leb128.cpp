#include "base/leb128.h"

namespace treejit {

void appendLeb128(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7U) out += static_cast<char>(number | 0x80U);
  out += static_cast<char>(number);
}

std::optional<uint64_t> takeLeb128(std::string_view& bytes, unsigned mostBytes) {
  uint64_t number = 0;
  for (unsigned taken = 0; taken < mostBytes && !bytes.empty(); ++taken) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << (7 * taken);
    if (byte < 0x80) return number;
  }
  return std::nullopt;
}

}  // namespace treejit
