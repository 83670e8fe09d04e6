#include "base/text.h"

#include <array>
#include <cstdio>

namespace treejit {

std::string joinPieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.appendTo(out);
  return out;
}

std::string numberText(double value) {
  std::array<char, 32> buffer{};
  const int length = std::snprintf(buffer.data(), buffer.size(), "%.9g", value);
  return {buffer.data(), static_cast<size_t>(length)};
}

std::string indented(std::string_view lines) {
  std::string out;
  for (const char character : lines) {
    if (out.empty() || out.back() == '\n') out += "    ";
    out += character;
  }
  return out;
}

std::string counted(int64_t count, std::string_view noun) {
  return cat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace treejit
