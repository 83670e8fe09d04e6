// Reads JSON of a known layout. Anything missing or of another type is a Format error by path.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/document.h"

namespace treejit {

// Borrows its document.
class JsonCursor {
 public:
  explicit JsonCursor(const Document& json, NodeId node = 0) : json_(&json), node_(node) {}

  JsonCursor operator[](std::string_view key) const;
  [[nodiscard]] std::optional<JsonCursor> find(std::string_view key) const;
  [[nodiscard]] std::vector<JsonCursor> items() const;

  [[nodiscard]] bool is(LeafKind kind) const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(double lowest, double highest) const;
  [[nodiscard]] int64_t integer(int64_t lowest, int64_t highest) const;

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  const Document* json_;
  NodeId node_;
};

}  // namespace treejit
