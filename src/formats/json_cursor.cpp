#include "formats/json_cursor.h"

#include <cmath>

#include "base/error.h"
#include "formats/units.h"
#include "nest/path.h"

namespace treejit {

JsonCursor JsonCursor::operator[](std::string_view key) const {
  const auto found = find(key);
  if (!found) refuse(cat("an object with the key ", quotedText(key)));
  return *found;
}

std::optional<JsonCursor> JsonCursor::find(std::string_view key) const {
  const auto child = json_->structure.child(node_, Key::named(key));
  return child ? std::optional(JsonCursor(*json_, *child)) : std::nullopt;
}

std::vector<JsonCursor> JsonCursor::items() const {
  if (json_->structure.kind(node_) != NodeKind::Array) refuse("an array");
  std::vector<JsonCursor> all;
  for (const NodeId child : json_->structure.children(node_)) all.emplace_back(*json_, child);
  return all;
}

bool JsonCursor::is(LeafKind kind) const {
  const StoredLeaf* leaf = json_->leafAt(node_);
  return leaf != nullptr && leaf->kind == kind;
}

const std::string& JsonCursor::text() const {
  if (!is(LeafKind::String)) refuse("a string");
  return json_->leafAt(node_)->text;
}

bool JsonCursor::flag() const {
  if (!is(LeafKind::Boolean)) refuse("true or false");
  return json_->leafAt(node_)->number != 0;
}

double JsonCursor::number(double lowest, double highest) const {
  const double value = is(LeafKind::Number) ? json_->leafAt(node_)->number : NAN;
  if (value >= lowest && value <= highest) return value;
  refuse(cat("a number from ", roundedText(lowest, 10), " to ", roundedText(highest, 10)));
}

int64_t JsonCursor::integer(int64_t lowest, int64_t highest) const {
  const double value = number(static_cast<double>(lowest), static_cast<double>(highest));
  if (value != std::trunc(value)) refuse("an integer");
  return static_cast<int64_t>(value);
}

void JsonCursor::refuse(std::string_view expected) const {
  fail(ErrorKind::Format, "The file is damaged: ", pathText(json_->structure, node_, "its JSON"),
       " should be ", expected, ".");
}

}  // namespace treejit
