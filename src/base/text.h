// Message building without iostream or std::format, either of which would double the wasm core.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace treejit {

// One argument of `cat`: text or a number, borrowed. Erasing the type keeps call sites small.
class Piece {
 public:
  explicit Piece(const char* text) : value_(text), append_(appendCharacters) {}
  explicit Piece(const std::string& text) : value_(&text), append_(appendText<std::string>) {}
  explicit Piece(const std::string_view& text)
      : value_(&text), append_(appendText<std::string_view>) {}
  template <std::integral Integer>
  explicit Piece(const Integer& number) : value_(&number), append_(appendNumber<Integer>) {}

  void appendTo(std::string& out) const { append_(out, value_); }

 private:
  static void appendCharacters(std::string& out, const void* text) {
    out += static_cast<const char*>(text);
  }
  template <class Text>
  static void appendText(std::string& out, const void* text) {
    out += *static_cast<const Text*>(text);
  }
  template <class Integer>
  static void appendNumber(std::string& out, const void* number) {
    out += std::to_string(static_cast<int64_t>(*static_cast<const Integer*>(number)));
  }

  const void* value_;
  void (*append_)(std::string&, const void*);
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
