// Message building without iostream or std::format, either of which would double the wasm core.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace treejit {

// One argument of `cat`: borrowed text or a number. Erasing the type keeps call sites small.
class Piece {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments convert implicitly by design.
  Piece(std::string_view text) : text_(text) {}
  Piece(const char* text) : text_(text) {}
  Piece(const std::string& text) : text_(text) {}
  template <std::integral Integer>
  Piece(Integer number) : number_(static_cast<int64_t>(number)), isNumber_(true) {}
  // NOLINTEND(google-explicit-constructor)

  void appendTo(std::string& out) const;

 private:
  std::string_view text_;
  int64_t number_ = 0;
  bool isNumber_ = false;
};

std::string joinPieces(std::initializer_list<Piece> pieces);

template <class... Pieces>
std::string cat(const Pieces&... pieces) {
  return joinPieces({Piece(pieces)...});
}

// Nine significant digits: for people to read, not to parse back.
std::string numberText(double value);

// "1 trace", "2 traces".
std::string counted(int64_t count, std::string_view noun);

// Lines, each ending in a newline, moved to the right.
std::string indented(std::string_view lines);

template <class Range, class Describe>
std::string join(const Range& items, std::string_view separator, Describe describe) {
  std::string out;
  bool first = true;
  for (const auto& item : items) {
    if (!first) out += separator;
    first = false;
    Piece(describe(item)).appendTo(out);
  }
  return out;
}

}  // namespace treejit
